// Fields with some of the words in their name, and the rest in their dataset's. `$part` is in one or the other.
MATCH (field:Field)
WHERE field.searchName CONTAINS $part AND field.lineageId IS NOT NULL
MATCH (dataset:Dataset)-[:HAS_FIELD]->(field)
WHERE any(word IN $words WHERE field.searchName CONTAINS word)
  AND all(word IN $words WHERE (dataset.searchName + '.' + field.searchName) CONTAINS word)
WITH dataset, field
ORDER BY size(dataset.name) + size(field.name), dataset.name, field.name, dataset.namespace LIMIT $first
RETURN dataset.lineageId AS id, field.name AS name
UNION
MATCH (dataset:Dataset)
WHERE dataset.searchName CONTAINS $part AND dataset.lineageId IS NOT NULL
MATCH (dataset)-[:HAS_FIELD]->(field:Field)
WHERE any(word IN $words WHERE field.searchName CONTAINS word)
  AND all(word IN $words WHERE (dataset.searchName + '.' + field.searchName) CONTAINS word)
WITH dataset, field
ORDER BY size(dataset.name) + size(field.name), dataset.name, field.name, dataset.namespace LIMIT $first
RETURN dataset.lineageId AS id, field.name AS name
