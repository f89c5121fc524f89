// A job's owners.
UNWIND $rows AS row
MATCH (one:Job {lineageId: row.id})
MATCH (other:Owner {lineageId: row.owner})
CREATE (one)-[:OWNED_BY]->(other)
