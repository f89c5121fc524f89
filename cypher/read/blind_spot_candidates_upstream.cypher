// Of these datasets, those where a backward trace may have a blind spot. It errs towards yes, and the rules then decide.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
WITH id, dataset, COUNT { MATCH (dataset)-[:HAS_FIELD]->() } AS fields
WHERE dataset.lineageGroup IS NOT NULL OR dataset.renamed
  OR EXISTS {
    MATCH (mapping:Mapping)-[held:IN_FORCE]->(dataset)
    WHERE ($window OR (held.validFrom < $until AND held.validTo > $since))
      AND (NOT mapping.statesFields OR mapping.unread IS NOT NULL
           OR size(mapping.sourceIds) < size(mapping.inputIds) OR size(mapping.targets) <> fields)
  }
  OR EXISTS { MATCH (mapping:Mapping)-[:WRITES]->(dataset) WHERE NOT mapping.statesFields AND mapping.job <> '' }
  OR EXISTS {
    MATCH (dataset)-[held:HAS_SCHEMA]->(stated)
    WHERE held.validFrom < $until AND held.validTo > $since AND COUNT { MATCH (stated)-[:HAS_COLUMN]->() } < fields
  }
  OR NOT EXISTS {
    MATCH (mapping:Mapping)-[held:IN_FORCE]->(dataset)
    WHERE held.validFrom < $until AND held.validTo > $since AND held.validFrom < held.validTo
      AND (NOT $window OR mapping.defined OR (mapping.startTime >= $since AND mapping.startTime < $until)
           OR (mapping.endTime >= $since AND mapping.endTime < $until))
  } AND (
    EXISTS { MATCH (dataset)<-[:WROTE_TO]-() }
    OR EXISTS { MATCH (other:Dataset {tableName: dataset.tableName}) WHERE other <> dataset }
  )
RETURN id
