// As `search_fields`, in datasets whose name holds another text. The CASE makes it start at the datasets.
MATCH (dataset:Dataset)
WHERE dataset.searchName CONTAINS $dataset AND dataset.lineageId IS NOT NULL
MATCH (dataset)-[:HAS_FIELD]->(field:Field)
WHERE CASE WHEN field.searchName CONTAINS $text THEN true ELSE false END
RETURN dataset.lineageId, field.name,
       CASE WHEN field.searchName = $text OR field.searchName ENDS WITH $afterDot THEN 1
            WHEN field.searchName STARTS WITH $text THEN 2
            ELSE 3 END AS place
ORDER BY place, size(dataset.name) + size(field.name), dataset.name, field.name, dataset.namespace LIMIT $first
