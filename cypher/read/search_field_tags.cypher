// Fields with some of the words in their tags, and the rest in their own name or their dataset's.
UNWIND $words AS word
MATCH (field:Field)-[held:TAGGED]->(tag:Tag)
WHERE held.searchTag CONTAINS toString(word) AND held.validTo > $since
WITH field, collect(DISTINCT word) AS found,
     collect(DISTINCT CASE WHEN held.value IS NULL THEN tag.key ELSE tag.key + '=' + held.value END) AS tags
MATCH (dataset:Dataset)-[:HAS_FIELD]->(field)
WHERE all(wanted IN $words WHERE wanted IN found OR (dataset.searchName + '.' + field.searchName) CONTAINS wanted)
RETURN dataset.lineageId, field.name, tags
ORDER BY size(dataset.name) + size(field.name), dataset.name, field.name, dataset.namespace LIMIT $first
