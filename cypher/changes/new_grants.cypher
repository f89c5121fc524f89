// The datasets on which a grant began or ended within a span.
MATCH (:Role)-[held:GRANTED]->(dataset:Dataset)
WHERE (held.validFrom >= $since AND held.validFrom < $until OR held.validTo >= $since AND held.validTo < $until)
  AND dataset.lineageId IS NOT NULL
RETURN DISTINCT dataset.lineageId
