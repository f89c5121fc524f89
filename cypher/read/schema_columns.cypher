// The names of each schema's columns.
UNWIND $ids AS id
MATCH (stated:Schema {lineageId: id})
MATCH (stated)-[:HAS_COLUMN]->(field:Field)
RETURN id, collect(field.name)
