// The first sources by name of a field or a dataset: over FEEDS, or else over the edges of fields.
MATCH (node:Field|Dataset {lineageId: $id})
MATCH (node)<-[edge:FLOWS_TO|AFFECTS|FEEDS]-(other)
WHERE (type(edge) = 'FEEDS') = $datasets AND ($window OR (edge.validFrom < $until AND edge.validTo > $since))
RETURN DISTINCT coalesce(other.dataset, other.name) AS datasetName, other.name AS name, other.lineageId AS otherId
ORDER BY datasetName, name, otherId LIMIT $first
