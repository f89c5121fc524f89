// The datasets whose schema may have changed within a span: one ended, one began after a time with none, or by a rename.
MATCH (dataset:Dataset)-[held:HAS_SCHEMA]->(:Schema)
WHERE dataset.lineageId IS NOT NULL AND (
  held.validTo >= $since AND held.validTo < $until
  OR held.validFrom >= $since AND held.validFrom < $until AND held.validFrom > dataset.firstSeen)
RETURN DISTINCT dataset.lineageId AS id
UNION
MATCH (dataset:Dataset)
WHERE dataset.renamed AND dataset.lastSeen >= $since AND dataset.firstSeen < $until AND dataset.lineageId IS NOT NULL
RETURN dataset.lineageId AS id
