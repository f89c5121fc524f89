// Datasets with some of the words in their tags, and the rest in their name.
UNWIND $words AS word
MATCH (n:Dataset)-[held:TAGGED]->(tag:Tag)
WHERE held.searchTag CONTAINS toString(word) AND held.validTo > $since
WITH n, collect(DISTINCT word) AS found, collect(DISTINCT CASE WHEN held.value IS NULL THEN tag.key ELSE tag.key + '=' + held.value END) AS tags
WHERE all(wanted IN $words WHERE wanted IN found OR n.searchName CONTAINS wanted)
RETURN n.lineageId, tags
ORDER BY size(n.name), n.name, n.namespace LIMIT $first
