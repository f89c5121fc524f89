// Fields that are one under several names of their dataset.
UNWIND $rows AS row
MATCH (one:Field {lineageId: row.id})
MATCH (other:Field {lineageId: row.target})
CREATE (one)-[:ALIAS_OF]->(other)
