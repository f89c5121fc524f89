// The owners of these datasets and jobs.
UNWIND $ids AS id
MATCH (n:Dataset|Job {lineageId: id})
MATCH (n)-[:OWNED_BY]->(owner:Owner)
RETURN owner.lineageId
