// The writable virtual tables ever defined over each of these datasets, and the datasets that it was ever defined over.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[edge:FEEDS]-(other:Dataset)
WITH DISTINCT id, other.lineageId AS otherId, edge.mapping AS mappingId
MATCH (mapping:Mapping {lineageId: mappingId})
WHERE mapping.writable = true
RETURN DISTINCT id, otherId, mapping.outputId = otherId AS isOver
