// Fields whose name holds the text: the whole name or its last part first, then its start.
MATCH (field:Field)
WHERE field.searchName CONTAINS $text AND field.lineageId IS NOT NULL
RETURN field.datasetId, field.name,
       CASE WHEN field.searchName = $text OR field.searchName ENDS WITH $afterDot THEN 1
            WHEN field.searchName STARTS WITH $text THEN 2
            ELSE 3 END AS place
ORDER BY place, size(field.dataset) + size(field.name), field.dataset, field.name, field.namespace LIMIT $first
