// The first sources by name of a field or a dataset: over FEEDS, or else over the edges of fields.
// They are sorted before their edges are checked, so that only the edges of the first few are read.
MATCH (node:Field|Dataset {lineageId: $id})
MATCH (node)<-[edge:FLOWS_TO|AFFECTS|FEEDS]-(other)
WHERE (type(edge) = 'FEEDS') = $datasets
WITH other, collect(edge) AS edges
WITH other, edges, coalesce(other.dataset, other.name) AS datasetName ORDER BY datasetName
WHERE $window OR any(edge IN edges WHERE edge.validFrom < $until AND edge.validTo > $since)
RETURN datasetName, other.name AS name, other.lineageId AS otherId
ORDER BY datasetName, name, otherId LIMIT $first
