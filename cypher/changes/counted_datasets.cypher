// The datasets that are read by a job which writes nothing, such as a quality check, and which ran since an instant.
MATCH (job:Job)-[:HAS_INPUT]->(dataset:Dataset)
WHERE job.lastSeen >= $since AND job.firstSeen < $until AND job.lineageId IS NOT NULL
  AND NOT EXISTS { MATCH (job)-[:HAS_OUTPUT]->(:Dataset) }
RETURN DISTINCT dataset.lineageId
