// The same for the mappings that read each dataset.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[edge:FEEDS]->(:Dataset)
WITH DISTINCT id, edge.mapping AS mappingId
MATCH (mapping:Mapping {lineageId: mappingId})
MATCH (mapping)-[held:IN_FORCE]->(:Dataset)
WITH id, mapping, held, held.validFrom < $until AND held.validTo > $since AND held.validFrom < held.validTo AS inForce
WHERE inForce OR ($window AND mapping.startTime < $until AND (mapping.endTime >= $since OR mapping.openSince IS NOT NULL))
RETURN DISTINCT id, mapping.lineageId, inForce, held.part
