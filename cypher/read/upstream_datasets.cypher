// The edges into these datasets and up to `$most` datasets upstream of them, which one pruning expansion finds.
CALL () {
  UNWIND $ids AS id
  MATCH (target:Dataset {lineageId: id})
  RETURN target
  UNION
  UNWIND $ids AS id
  MATCH (start:Dataset {lineageId: id})
  MATCH (start)<-[edge:FEEDS WHERE edge.validTo > $since AND edge.validFrom < $until]-{1,12}(target)
  WITH DISTINCT target LIMIT $most
  WITH target WHERE $widest = 0 OR COUNT { (target)<-[:FLOWS_TO|AFFECTS|FEEDS]-() } <= $widest
  RETURN target
}
RETURN collect([target.lineageId, COLLECT {
  MATCH (target)<-[edge:FEEDS]-(source)
  WITH source, edge, edge.validFrom < $until AND edge.validTo > $since AND edge.validFrom < edge.validTo AS inForce
  WHERE inForce OR ($window AND EXISTS {
    MATCH (mapping:Mapping {lineageId: edge.mapping})
    WHERE mapping.startTime < $until AND (mapping.endTime >= $since OR mapping.openSince IS NOT NULL)
  })
  RETURN DISTINCT [edge.mapping, inForce, source.lineageId]
}]) AS rows
