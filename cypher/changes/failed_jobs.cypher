// The jobs with a run that failed within a span, and the outputs that such runs listed.
MATCH (run:Run)
WHERE run.failedAt >= $after AND run.failedAt < $before AND run.lineageId IS NOT NULL
OPTIONAL MATCH (run)-[:WROTE_TO]->(dataset:Dataset)
RETURN DISTINCT run.job, dataset.lineageId
