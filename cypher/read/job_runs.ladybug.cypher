// There are no subqueries, so this runs once for each row.
MATCH (job:Job {lineageId: $id})<-[:OF]-(run:Run)
WHERE run.startedAt <= $instant
RETURN job.lineageId, run.lineageId
ORDER BY run.startedAt DESC, run.lineageId DESC LIMIT $first
