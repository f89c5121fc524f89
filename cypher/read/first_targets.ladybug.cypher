// Alternative labels and the type of an edge are spelled differently, and only the last clause can sort.
MATCH (node:Field:Dataset {lineageId: $id})
MATCH (node)-[edge:FLOWS_TO|AFFECTS|FEEDS]->(other)
WHERE (label(edge) = 'FEEDS') = $datasets AND ($window OR (edge.validFrom < $until AND edge.validTo > $since))
RETURN DISTINCT coalesce(other.dataset, other.name) AS datasetName, other.name AS name, other.lineageId AS otherId
ORDER BY datasetName, name, otherId LIMIT $first
