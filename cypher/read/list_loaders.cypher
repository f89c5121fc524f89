// The jobs that last listed one of these datasets as an output, and list no input.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[:HAS_OUTPUT]-(job:Job)
WHERE NOT EXISTS { MATCH (job)-[:HAS_INPUT]->(:Dataset) }
RETURN id, job.lineageId
