// The jobs with a run that had started by an instant, and read one of these datasets, that list no output.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[:READ_FROM]-(run:Run)
WHERE CASE WHEN run.startedAt <= $instant THEN true ELSE false END
WITH DISTINCT id, run.job AS jobId
MATCH (job:Job {lineageId: jobId})
WHERE NOT EXISTS { MATCH (job)-[:HAS_OUTPUT]->(:Dataset) }
RETURN id, jobId
