// The end and the SQL of the run that applied each mapping last: one seek each.
UNWIND $rows AS row
CALL (row) {
  MATCH ()-[applied:APPLIED]->()
  USING INDEX SEEK applied:APPLIED(mapping, endedAt)
  WHERE applied.mapping = row.id AND applied.endedAt IS NOT NULL
  RETURN applied
  ORDER BY applied.mapping DESC, applied.endedAt DESC, coalesce(applied.sqlFacet, '') DESC LIMIT 1
}
RETURN row.id, applied.endedAt, applied.sqlFacet
