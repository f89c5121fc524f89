// The edges into these nodes and up to `$most` nodes upstream of them, which one pruning expansion finds.
// HAS_FIELD passes between a dataset and its fields, since a key of a whole write AFFECTS the dataset.
CALL () {
  UNWIND $ids AS id
  MATCH (target:Field|Dataset {lineageId: id})
  RETURN target
  UNION
  UNWIND $ids AS id
  MATCH (start:Field|Dataset {lineageId: id})
  MATCH (start)<-[edge:FLOWS_TO|AFFECTS|HAS_FIELD
                WHERE edge.validTo IS NULL OR (edge.validTo > $since AND edge.validFrom < $until AND (edge.direct OR $indirect))
        ]-{1,12}(target)
  WITH DISTINCT target LIMIT $most
  WITH target WHERE $widest = 0 OR COUNT { (target)<-[:FLOWS_TO|AFFECTS|FEEDS]-() } <= $widest
  RETURN target
}
WITH target WHERE target.lineageId IS NOT NULL
RETURN collect([target.lineageId, COLLECT {
  MATCH (target)<-[edge:FLOWS_TO|AFFECTS]-(source)
  WITH source, edge, edge.validFrom < $until AND edge.validTo > $since AND edge.validFrom < edge.validTo AS inForce
  WHERE inForce OR ($window AND EXISTS {
    MATCH (mapping:Mapping {lineageId: edge.mapping})
    WHERE mapping.startTime < $until AND (mapping.endTime >= $since OR mapping.openSince IS NOT NULL)
  })
  RETURN DISTINCT [edge.mapping, inForce, source.datasetId, source.name, CASE WHEN target:Field THEN target.name END,
                   edge.kinds, edge.descriptions, edge.masking, edge.approximate, edge.inferred, edge.routes]
}]) AS rows
