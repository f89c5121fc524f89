// Fields whose name holds the text: the whole name or its last part first, then its start.
MATCH (field:Field)
WHERE field.searchName CONTAINS $text AND field.lineageId IS NOT NULL
MATCH (dataset:Dataset)-[:HAS_FIELD]->(field)
WHERE $dataset = '' OR dataset.searchName CONTAINS $dataset
RETURN dataset.lineageId, field.name, CASE WHEN field.searchName = $text OR field.searchName ENDS WITH $afterDot THEN 1
                                           WHEN field.searchName STARTS WITH $text THEN 2
                                           ELSE 3 END AS place
ORDER BY place, size(dataset.name) + size(field.name), dataset.name, field.name, dataset.namespace LIMIT $first
