// The newest runs of each job, of those begun by an instant.
UNWIND $rows AS row
CALL (row) {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, startedAt)
  WHERE run.job = row.id AND run.startedAt <= $instant
  RETURN run
  ORDER BY run.job DESC, run.startedAt DESC, run.lineageId DESC LIMIT $first
}
RETURN row.id, run.lineageId
