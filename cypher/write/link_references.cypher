// Columns that a mapping's SQL names, and from which nothing flows.
UNWIND $rows AS row
MATCH (mapping:Mapping {lineageId: row.id})
MATCH (field:Field {lineageId: row.field})
CREATE (mapping)-[:REFERENCES]->(field)
