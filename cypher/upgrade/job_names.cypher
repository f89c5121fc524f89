// One page of the jobs of format 2 or 3.
MATCH (job:Job)
WHERE job.lineageId > $after
RETURN job.lineageId, job.namespace, coalesce(job.fullName, job.name)
ORDER BY job.lineageId LIMIT $first
