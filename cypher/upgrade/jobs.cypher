// One page of format 1's jobs.
MATCH (job:Job)
WHERE job.lineageId > $after
RETURN job.lineageId, job.namespace, job.name
ORDER BY job.lineageId LIMIT $first
