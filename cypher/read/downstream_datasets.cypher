// The edges out of these datasets and up to `$most` datasets downstream of them, which one pruning expansion finds.
CALL () {
  UNWIND $ids AS id
  MATCH (source:Dataset {lineageId: id})
  RETURN source
  UNION
  UNWIND $ids AS id
  MATCH (start:Dataset {lineageId: id})
  MATCH (start)-[edge:FEEDS WHERE edge.validTo > $since AND edge.validFrom < $until]->{1,12}(source)
  WITH DISTINCT source LIMIT $most
  WITH source WHERE $widest = 0 OR COUNT { (source)-[:FLOWS_TO|AFFECTS|FEEDS]->() } <= $widest
  RETURN source
}
RETURN collect([source.lineageId, COLLECT {
  MATCH (source)-[edge:FEEDS]->(target)
  WITH target, edge, edge.validFrom < $until AND edge.validTo > $since AND edge.validFrom < edge.validTo AS inForce
  WHERE inForce OR ($window AND EXISTS {
    MATCH (mapping:Mapping {lineageId: edge.mapping})
    WHERE mapping.startTime < $until AND (mapping.endTime >= $since OR mapping.openSince IS NOT NULL)
  })
  RETURN DISTINCT [edge.mapping, inForce, source.lineageId]
}]) AS rows
