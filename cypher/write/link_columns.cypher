// A schema's columns, each with the type and description that it has there.
UNWIND $rows AS row
MATCH (stated:Schema {lineageId: row.id})
MATCH (field:Field {lineageId: row.field})
CREATE (stated)-[:HAS_COLUMN {position: row.position, type: row.type, description: row.description}]->(field)
