// The jobs with a run that failed within a span, and the outputs that such runs listed.
MATCH (run:Run)
WHERE run.state IN ['FAIL', 'ABORT'] AND run.endedAt >= $after AND run.endedAt < $before AND run.lineageId IS NOT NULL
OPTIONAL MATCH (run)-[:WROTE_TO]->(dataset:Dataset)
RETURN DISTINCT run.job, dataset.lineageId
