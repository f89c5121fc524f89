// For each job, the earliest start of its runs that failed within a span.
MATCH (run:Run)
WHERE run.failedAt >= $after AND run.failedAt < $before AND run.lineageId IS NOT NULL
RETURN run.job, min(run.startedAt)
