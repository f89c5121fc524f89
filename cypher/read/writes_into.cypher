// The mappings that write each dataset, with the part that they give and whether they are in force within a span.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (mapping:Mapping)-[held:IN_FORCE]->(dataset)
WITH id, mapping, held, held.validFrom < $until AND held.validTo > $since AND held.validFrom < held.validTo AS inForce
WHERE inForce OR ($window AND mapping.startTime < $until AND (mapping.endTime >= $since OR mapping.openSince IS NOT NULL))
RETURN DISTINCT id, mapping.lineageId, inForce, held.part
