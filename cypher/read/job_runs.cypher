// The newest runs of each job.
UNWIND $rows AS row
CALL (row) {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, startedAt)
  WHERE run.job = row.id AND run.startedAt IS NOT NULL
  RETURN run
  ORDER BY run.job DESC, run.startedAt DESC, run.lineageId DESC LIMIT $first
}
RETURN row.id, run.lineageId
