// Fields on which a person has put a tag or a property that holds the text.
MATCH (field:Field)-[note:TAGGED|HAS_PROPERTY]->(:Tag|Property)
WHERE note.searchText CONTAINS $text AND note.validTo > $since
WITH field SKIP 0
MATCH (dataset:Dataset)-[:HAS_FIELD]->(field)
WHERE $dataset = '' OR dataset.searchName CONTAINS $dataset
WITH DISTINCT dataset, field
RETURN dataset.lineageId, field.name, 4
ORDER BY size(dataset.name) + size(field.name), dataset.name, field.name, dataset.namespace LIMIT $first
