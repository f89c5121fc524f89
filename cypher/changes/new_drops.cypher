// The datasets that were dropped or renamed away within a span.
MATCH (dataset:Dataset)-[held:HAS_STATE]->(state:State)
WHERE state.name = 'DROPPED' AND held.validFrom >= $since AND held.validFrom < $until AND dataset.lineageId IS NOT NULL
RETURN DISTINCT dataset.lineageId
