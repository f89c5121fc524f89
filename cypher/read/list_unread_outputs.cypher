// The datasets in these namespaces with a write in force whose SQL was not read, or only in part.
MATCH (mapping:Mapping)-[held:IN_FORCE]->(dataset:Dataset)
WHERE mapping.unread IS NOT NULL AND dataset.namespace IN $namespaces
  AND held.validFrom < $until AND held.validTo > $since
RETURN DISTINCT dataset.lineageId
