// The inputs that runs name.
UNWIND $rows AS row
MATCH (one:Run {lineageId: row.id})
MATCH (other:Dataset {lineageId: row.dataset})
CREATE (one)-[:READ_FROM]->(other)
