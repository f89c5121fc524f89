// One hop, and a row for each edge: a read is no round trip here, so nothing is gained by prefetching.
UNWIND $ids AS id
MATCH (source:Dataset {lineageId: id})
MATCH (source)-[edge:FEEDS]->(target:Dataset)
WITH id, source, edge, edge.validFrom < $until AND edge.validTo > $since AND edge.validFrom < edge.validTo AS inForce
WHERE inForce OR $window
RETURN DISTINCT id, edge.mapping, inForce, source.lineageId
