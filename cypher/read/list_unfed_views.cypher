// The views in these namespaces that no dataset feeds at an instant.
MATCH (dataset:Dataset)
WHERE dataset.lineageId IS NOT NULL AND dataset.namespace IN $namespaces AND dataset.firstSeen < $until
  AND toUpper(dataset.type) CONTAINS 'VIEW'
  AND NOT EXISTS { MATCH (:Dataset)-[held:FEEDS]->(dataset) WHERE held.validFrom < $until AND held.validTo > $since }
RETURN dataset.lineageId
