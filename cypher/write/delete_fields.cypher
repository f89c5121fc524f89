// All the fields of these datasets, before they are created again.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(field:Field)
DETACH DELETE field
