// The mappings whose SQL names a field of these datasets, where nothing flows from it.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(field:Field)
MATCH (field)<-[:REFERENCES]-(mapping:Mapping)
RETURN id, field.name, mapping.lineageId
