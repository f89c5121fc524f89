// The datasets for which a mapping came into force within a span.
MATCH (:Mapping)-[held:IN_FORCE]->(dataset:Dataset)
WHERE held.validFrom >= $since AND held.validFrom < $until AND dataset.lineageId IS NOT NULL
RETURN DISTINCT dataset.lineageId
