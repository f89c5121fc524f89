// The newest runs that applied each mapping within a window.
UNWIND $rows AS row
CALL (row) {
  MATCH (run:Run)-[applied:APPLIED]->()
  USING INDEX SEEK applied:APPLIED(mapping, endedAt)
  WHERE applied.mapping = row.id AND applied.endedAt >= row.earliest AND applied.endedAt < row.horizon
    AND (applied.endedAt >= row.after OR applied.open) AND applied.startedAt < row.before
    AND applied.statedAt <= row.stated
  RETURN run
  ORDER BY applied.mapping DESC, applied.endedAt DESC, run.lineageId DESC LIMIT $first
}
RETURN row.id, run.lineageId
