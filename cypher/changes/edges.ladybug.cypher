// There is no index of edges by mapping, so this goes through the mapping's output.
UNWIND $ids AS id
MATCH (mapping:Mapping {lineageId: id})
MATCH (mapping)-[:WRITES]->(:Dataset)-[:HAS_FIELD]->(target:Field)<-[edge:FLOWS_TO]-(source:Field)
WHERE edge.mapping = id
RETURN id, source.datasetId AS dataset, source.name AS field, target.name AS written, edge.kinds AS kinds,
       edge.descriptions AS descriptions, edge.masking AS masking
UNION ALL
UNWIND $ids AS id
MATCH (mapping:Mapping {lineageId: id})
MATCH (mapping)-[:WRITES]->(:Dataset)<-[edge:AFFECTS]-(source:Field)
WHERE edge.mapping = id
RETURN id, source.datasetId AS dataset, source.name AS field, '' AS written, edge.kinds AS kinds,
       edge.descriptions AS descriptions, edge.masking AS masking
