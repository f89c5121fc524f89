// The jobs that last listed one of these datasets as an input, and list no output.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[:HAS_INPUT]-(job:Job)
WHERE NOT EXISTS { MATCH (job)-[:HAS_OUTPUT]->(:Dataset) }
RETURN id, job.lineageId
