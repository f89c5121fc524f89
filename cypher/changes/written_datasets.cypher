// The datasets that runs may have written within a span.
MATCH (recent:Mapping)
WHERE NOT recent.defined AND recent.endTime >= $since AND recent.startTime < $until AND recent.lineageId IS NOT NULL
MATCH (recent)-[:WRITES]->(dataset:Dataset)
RETURN DISTINCT dataset.lineageId
