// By source field of these datasets, and by target dataset, the fields that it feeds directly now.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(source:Field)-[edge:FLOWS_TO]->(target:Field)
WHERE edge.current AND edge.direct AND edge.mapping IS NOT NULL
RETURN id, source.name, target.datasetId, collect(DISTINCT target.name)
