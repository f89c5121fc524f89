// Of these datasets, those where a forward trace may have a blind spot. It errs towards yes, and the rules then decide.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
WITH id, dataset, COUNT { (dataset)-[:HAS_FIELD]->() } AS fields
WHERE dataset.lineageGroup IS NOT NULL OR dataset.renamed
  OR EXISTS {
    MATCH (dataset)-[held:HAS_SCHEMA]->(stated)
    WHERE held.validFrom < $until AND held.validTo > $since AND COUNT { (stated)-[:HAS_COLUMN]->() } < fields
  }
  OR EXISTS { MATCH (other:Dataset {tableName: dataset.tableName}) WHERE other <> dataset }
  OR EXISTS {
    CALL (dataset) {
      MATCH (dataset)-[:FEEDS]->(output) RETURN output
      UNION
      MATCH (dataset)<-[:HAS_INPUT]-()-[:HAS_OUTPUT]->(output) RETURN output
    }
    WITH output, COUNT { (output)-[:HAS_FIELD]->() } AS width
    WHERE output.lineageGroup IS NOT NULL OR output.renamed
      OR EXISTS { MATCH (output)-[:HAS_STATE]->(state) WHERE state.name = 'EMPTIED' }
      OR EXISTS {
        MATCH (mapping)-[held:IN_FORCE]->(output)
        WHERE ($window OR (held.validFrom < $until AND held.validTo > $since))
          AND (NOT mapping.statesFields OR mapping.unread IS NOT NULL
               OR size(mapping.sourceIds) < size(mapping.inputIds) OR size(mapping.targets) <> width)
      }
      OR EXISTS { MATCH (mapping)-[:WRITES]->(output) WHERE NOT mapping.statesFields AND mapping.job <> '' }
      OR NOT EXISTS {
        MATCH (mapping)-[held:IN_FORCE]->(output)
        WHERE held.validFrom < $until AND held.validTo > $since AND held.validFrom < held.validTo
          AND (NOT $window OR mapping.defined OR (mapping.startTime >= $since AND mapping.startTime < $until)
               OR (mapping.endTime >= $since AND mapping.endTime < $until))
      }
    RETURN output
  }
RETURN id
