// The datasets whose schema was replaced within a span.
MATCH (dataset:Dataset)-[held:HAS_SCHEMA]->(:Schema)
WHERE held.validTo >= $since AND held.validTo < $until AND dataset.lineageId IS NOT NULL
RETURN DISTINCT dataset.lineageId
