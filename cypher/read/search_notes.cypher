// Fields with some of the words in the properties that people gave them, and the rest in their names.
UNWIND $words AS word
MATCH (field:Field)-[note:HAS_PROPERTY]->(property:Property)
WHERE note.searchText CONTAINS toString(word) AND note.validTo > $since
WITH field, collect(DISTINCT word) AS found, collect(DISTINCT property.key) AS names
MATCH (dataset:Dataset)-[:HAS_FIELD]->(field)
WHERE all(wanted IN $words WHERE wanted IN found OR (dataset.searchName + '.' + field.searchName) CONTAINS wanted)
RETURN dataset.lineageId, field.name, names
ORDER BY size(dataset.name) + size(field.name), dataset.name, field.name, dataset.namespace LIMIT $first
