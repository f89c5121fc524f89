// One page of format 1's runs.
MATCH (run:Run)
WHERE run.lineageId > $after
RETURN run.lineageId, run.runId, run.startedAt, run.endedAt
ORDER BY run.lineageId LIMIT $first
