// By dataset, the fields that a current edge leads into, once for inferred edges and once for stated ones.
MATCH (:Field)-[edge:FLOWS_TO]->(target:Field)
WHERE edge.current AND edge.mapping IS NOT NULL
RETURN target.datasetId, edge.inferred, collect(DISTINCT target.name)
