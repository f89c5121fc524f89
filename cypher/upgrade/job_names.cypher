// One page of format 2's jobs.
MATCH (job:Job)
WHERE job.lineageId > $after
RETURN job.lineageId, job.namespace, coalesce(job.fullName, job.name)
ORDER BY job.lineageId LIMIT $first
