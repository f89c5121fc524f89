// Whether a run that did not fail ever wrote one of these datasets.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[:WRITES]->(dataset)
WHERE NOT mapping.defined
RETURN mapping.lineageId LIMIT 1
