// For each job with a run that failed or was aborted in a window: how many did, of how many, and when the last started.
MATCH (run:Run)
WHERE run.failedStartedAt >= $after AND run.failedStartedAt < $before
WITH run.job AS job, count(CASE WHEN run.state = 'FAIL' THEN 1 END) AS failed,
     count(CASE WHEN run.state = 'ABORT' THEN 1 END) AS aborted, max(run.failedStartedAt) AS lastStarted
MATCH (other:Run)
WHERE other.job = job AND other.startedAt >= $after AND other.startedAt < $before
RETURN job, count(*), failed, aborted, lastStarted
