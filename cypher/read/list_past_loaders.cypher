// The jobs that list no input, with a run that had written one of these datasets by an instant.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[:WROTE_TO]-(run:Run)
WHERE CASE WHEN run.startedAt <= $instant AND run.failedStartedAt IS NULL THEN true ELSE false END
WITH DISTINCT id, run.job AS jobId
MATCH (job:Job {lineageId: jobId})
WHERE NOT EXISTS { MATCH (job)-[:HAS_INPUT]->(:Dataset) }
RETURN id, jobId
