// The columns of each schema, with their types.
UNWIND $ids AS id
MATCH (stated:Schema {lineageId: id})
MATCH (stated)-[listed:HAS_COLUMN]->(field:Field)
RETURN id, field.name, coalesce(listed.type, '')
