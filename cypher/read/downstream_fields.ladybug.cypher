// One hop, and a row for each edge: a read is no round trip here, so nothing is gained by prefetching.
UNWIND $ids AS id
MATCH (source:Field {lineageId: id})
MATCH (source)-[edge:FLOWS_TO]->(target:Field)
WITH id, source, target, edge, edge.validFrom < $until AND edge.validTo > $since AND edge.validFrom < edge.validTo AS inForce
WHERE inForce OR $window
RETURN DISTINCT id, edge.mapping, inForce, source.datasetId, source.name, target.name AS targetName,
       edge.kinds, edge.descriptions, edge.masking, edge.approximate, edge.inferred, edge.routes
UNION ALL
UNWIND $ids AS id
MATCH (source:Field {lineageId: id})
MATCH (source)-[edge:AFFECTS]->(target:Dataset)
WITH id, source, target, edge, edge.validFrom < $until AND edge.validTo > $since AND edge.validFrom < edge.validTo AS inForce
WHERE inForce OR $window
RETURN DISTINCT id, edge.mapping, inForce, source.datasetId, source.name, '' AS targetName,
       edge.kinds, edge.descriptions, edge.masking, edge.approximate, edge.inferred, edge.routes
