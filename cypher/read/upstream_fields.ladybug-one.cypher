// The same for one id, which the engine finds by its key. For a list, it scans the fields at both ends.
MATCH (target:Field {lineageId: $id})<-[edge:FLOWS_TO]-(source:Field)
WITH source, target, edge, edge.validFrom < $until AND edge.validTo > $since AND edge.validFrom < edge.validTo AS inForce
WHERE inForce OR $window
RETURN DISTINCT target.lineageId AS id, edge.mapping, inForce, source.datasetId, source.name, target.name AS targetName,
       edge.kinds, edge.descriptions, edge.masking, edge.approximate, edge.inferred, edge.routes
UNION ALL
MATCH (target:Dataset {lineageId: $id})<-[edge:AFFECTS]-(source:Field)
WITH source, target, edge, edge.validFrom < $until AND edge.validTo > $since AND edge.validFrom < edge.validTo AS inForce
WHERE inForce OR $window
RETURN DISTINCT target.lineageId AS id, edge.mapping, inForce, source.datasetId, source.name, '' AS targetName,
       edge.kinds, edge.descriptions, edge.masking, edge.approximate, edge.inferred, edge.routes
