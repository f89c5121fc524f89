// The jobs that last listed one of these datasets, and several outputs.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[:HAS_INPUT|HAS_OUTPUT]-(job:Job)
WITH job, collect(DISTINCT id) AS listed
MATCH (job)-[:HAS_OUTPUT]->(output:Dataset)
WITH job.lineageId AS jobId, listed, count(output) AS outputs
WHERE outputs > 1
UNWIND listed AS id
RETURN id, jobId
