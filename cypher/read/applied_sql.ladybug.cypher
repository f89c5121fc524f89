// There are no subqueries, so this finds each mapping's last end, and then gives every run that ends there.
UNWIND $ids AS id
MATCH (mapping:Mapping {lineageId: id})
MATCH (mapping)<-[applied:APPLIED]-(:Run)
WHERE (applied.endedAt >= $after OR applied.open) AND applied.startedAt < $before AND applied.statedAt <= $stated
WITH mapping.lineageId AS found, max(applied.endedAt) AS ended
MATCH (again:Mapping {lineageId: found})
MATCH (again)<-[last:APPLIED]-(run:Run)
WHERE last.endedAt = ended AND (ended >= $after OR last.open) AND last.startedAt < $before AND last.statedAt <= $stated
WITH found, ended, run.lineageId AS runKey, last.sqlFacet AS facetId
OPTIONAL MATCH (facet:Facet {lineageId: facetId})
RETURN found, ended, runKey, facet.json
