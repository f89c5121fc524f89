// By source field and dataset, the fields that it feeds directly now.
MATCH (source:Field)-[edge:FLOWS_TO]->(target:Field)
WHERE edge.current AND edge.direct AND edge.mapping IS NOT NULL
RETURN source.datasetId, source.name, target.datasetId, collect(DISTINCT target.name)
