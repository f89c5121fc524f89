// The completed runs of each mapping that ended within a span, and the last `$earlier` before it.
UNWIND $ids AS id
MATCH (mapping:Mapping {lineageId: id})
CALL (id) {
  MATCH (run:Run)-[applied:APPLIED]->()
  USING INDEX SEEK applied:APPLIED(mapping, endedAt)
  WHERE applied.mapping = id AND applied.endedAt >= $after AND applied.endedAt < $before AND run.state = 'COMPLETE'
  RETURN run, applied
  UNION ALL
  MATCH (run:Run)-[applied:APPLIED]->()
  USING INDEX SEEK applied:APPLIED(mapping, endedAt)
  WHERE applied.mapping = id AND applied.endedAt < $after AND run.state = 'COMPLETE'
  RETURN run, applied
  ORDER BY applied.mapping DESC, applied.endedAt DESC LIMIT $earlier
}
// From the run, which has few outputs, and not from the dataset, which has many runs.
WITH id, run, applied, head([(run)-[wrote:WROTE_TO]->(output) WHERE output.lineageId = mapping.outputId | wrote]) AS wrote
RETURN id, collect([applied.endedAt, run.lineageId, wrote.rows, wrote.bytes, applied.sqlFacet])
