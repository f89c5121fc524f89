// All the schemas of these datasets, before they are created again.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_SCHEMA]->(stated:Schema)
WITH DISTINCT stated
DETACH DELETE stated
