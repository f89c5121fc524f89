// The datasets that these ever fed, or that a job lists beside them as outputs. At an instant, only those with no write
// in force. It looks at no run, so it costs the same however often the jobs have run.
UNWIND $ids AS id
MATCH (source:Dataset {lineageId: id})
MATCH (source)-[:FEEDS]->(output:Dataset)
WITH DISTINCT id, output
WHERE $window OR NOT EXISTS {
  MATCH (:Mapping)-[held:IN_FORCE]->(output) WHERE held.validFrom < $until AND held.validTo > $since
}
RETURN id, output.lineageId AS outputId
UNION
UNWIND $ids AS id
MATCH (source:Dataset {lineageId: id})
MATCH (source)<-[:HAS_INPUT]-(:Job)-[:HAS_OUTPUT]->(output:Dataset)
WITH DISTINCT id, output
WHERE $window OR NOT EXISTS {
  MATCH (:Mapping)-[held:IN_FORCE]->(output) WHERE held.validFrom < $until AND held.validTo > $since
}
RETURN id, output.lineageId AS outputId
