// Each job's runs that ended before `$before`, from the last one that had succeeded before `$after`.
UNWIND $ids AS id
OPTIONAL CALL (id) {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, startedAt)
  WHERE run.job = id AND run.startedAt < $after AND run.endedAt < $after AND run.state = 'COMPLETE'
  RETURN run.startedAt AS succeeded
  ORDER BY run.job DESC, run.startedAt DESC LIMIT 1
}
WITH id, coalesce(succeeded, $never) AS earliest
CALL (id, earliest) {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, startedAt)
  WHERE run.job = id AND run.startedAt >= earliest AND run.startedAt < $before
  WITH run WHERE run.endedAt < $before AND run.state IN ['COMPLETE', 'FAIL', 'ABORT']
  WITH collect(run) AS runs
  WHERE any(run IN runs WHERE run.state <> 'COMPLETE')
  UNWIND runs AS run
  RETURN run
}
RETURN id, run.startedAt, run.lineageId, run.endedAt, run.state <> 'COMPLETE'
