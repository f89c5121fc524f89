// Every job's run with one run id: their keys start alike.
MATCH (run:Run)
WHERE run.lineageId STARTS WITH $prefix
RETURN run.lineageId
