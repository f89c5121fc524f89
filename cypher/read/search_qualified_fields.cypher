// As `search_dataset_fields`, starting at the fields, for a text that many datasets have.
MATCH (field:Field)
WHERE field.searchName CONTAINS $text AND field.lineageId IS NOT NULL
MATCH (dataset:Dataset)-[:HAS_FIELD]->(field)
WHERE CASE WHEN dataset.searchName CONTAINS $dataset THEN true ELSE false END
RETURN dataset.lineageId, field.name,
       CASE WHEN field.searchName = $text OR field.searchName ENDS WITH $afterDot THEN 1
            WHEN field.searchName STARTS WITH $text THEN 2
            ELSE 3 END AS place
ORDER BY place, size(dataset.name) + size(field.name), dataset.name, field.name, dataset.namespace LIMIT $first
