// One page of the runs of an older format.
MATCH (run:Run)
WHERE run.lineageId > $after
RETURN run.lineageId, run.runId, run.startedAt, run.endedAt
ORDER BY run.lineageId LIMIT $first
