// The edges out of these nodes and up to `$most` nodes downstream of them, which one pruning expansion finds.
// HAS_FIELD passes between a dataset and its fields, since a key of a whole write AFFECTS the dataset.
CALL () {
  UNWIND $ids AS id
  MATCH (source:Field {lineageId: id})
  RETURN source
  UNION
  UNWIND $ids AS id
  MATCH (start:Field {lineageId: id}) USING INDEX SEEK start:Field(lineageId)
  MATCH (start)-[edge:FLOWS_TO|AFFECTS|HAS_FIELD
                WHERE edge.validTo IS NULL OR (edge.validTo > $since AND edge.validFrom < $until AND (edge.direct OR $indirect))
        ]->{1,12}(source)
  WITH DISTINCT source LIMIT $most
  WITH source WHERE $widest = 0 OR COUNT { (source)-[:FLOWS_TO|AFFECTS|FEEDS]->() } <= $widest
  RETURN source
}
WITH source WHERE source.lineageId IS NOT NULL AND source:Field
RETURN collect([source.lineageId, COLLECT {
  MATCH (source)-[edge:FLOWS_TO|AFFECTS]->(target)
  WITH target, edge, edge.validFrom < $until AND edge.validTo > $since AND edge.validFrom < edge.validTo AS inForce
  WHERE inForce OR ($window AND EXISTS {
    MATCH (mapping:Mapping {lineageId: edge.mapping})
    WHERE mapping.startTime < $until AND (mapping.endTime >= $since OR mapping.openSince IS NOT NULL)
  })
  RETURN DISTINCT [edge.mapping, inForce, source.datasetId, source.name, CASE WHEN target:Field THEN target.name END,
                   edge.kinds, edge.descriptions, edge.masking, edge.approximate, edge.inferred, edge.routes]
}]) AS rows
