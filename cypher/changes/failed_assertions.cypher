// The datasets of which an assertion failed within a span.
MATCH ()-[result:ASSERTED]->(assertion:Assertion)
WHERE result.failedAt >= $after AND result.failedAt < $before
WITH DISTINCT assertion
MATCH (assertion)-[:CHECKS]->(dataset:Dataset)
RETURN DISTINCT dataset.lineageId
