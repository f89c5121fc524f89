// Nested fields, each with its nearest known parent.
UNWIND $rows AS row
MATCH (one:Field {lineageId: row.id})
MATCH (other:Field {lineageId: row.parent})
CREATE (one)-[:PART_OF]->(other)
