// A schema's columns, each with the type and description that it has there.
UNWIND $rows AS row
MATCH (stated:Schema {lineageId: row.id})
UNWIND row.items AS item
MATCH (field:Field {lineageId: item.field})
CREATE (stated)-[:HAS_COLUMN {position: item.position, type: item.type, description: item.description}]->(field)
