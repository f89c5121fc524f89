// By dataset, the fields that a current edge leads into, once for inferred edges and once for stated ones.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(target:Field)<-[edge:FLOWS_TO]-(:Field)
WHERE edge.current AND edge.mapping IS NOT NULL
RETURN id, edge.inferred, collect(DISTINCT target.name)
