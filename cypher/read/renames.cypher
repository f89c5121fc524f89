// The mappings that rename one of these datasets, or rename another to it.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[edge:FEEDS]-(:Dataset)
WITH DISTINCT id, edge.mapping AS mappingId
MATCH (mapping:Mapping {lineageId: mappingId})
WHERE mapping.renamedFrom IS NOT NULL AND (mapping.renamedFrom = id OR mapping.outputId = id)
RETURN DISTINCT mappingId
