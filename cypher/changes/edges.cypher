// The field edges and the keys of each mapping. A key has no target.
UNWIND $ids AS id
MATCH (source:Field)-[edge:FLOWS_TO]->(target:Field)
USING INDEX SEEK edge:FLOWS_TO(mapping, validFrom)
WHERE edge.mapping = id AND edge.validFrom IS NOT NULL
RETURN DISTINCT id, source.datasetId AS dataset, source.name AS field, target.name AS written, edge.kinds AS kinds,
       edge.descriptions AS descriptions, edge.masking AS masking
UNION ALL
UNWIND $ids AS id
MATCH (source:Field)-[edge:AFFECTS]->()
USING INDEX SEEK edge:AFFECTS(mapping, validFrom)
WHERE edge.mapping = id AND edge.validFrom IS NOT NULL
RETURN DISTINCT id, source.datasetId AS dataset, source.name AS field, '' AS written, edge.kinds AS kinds,
       edge.descriptions AS descriptions, edge.masking AS masking
