// How many fields, and how many dataset names, hold a text. Each is counted up to a limit.
MATCH (field:Field)
WHERE field.searchName CONTAINS $part
WITH field LIMIT $most
WITH count(*) AS matches
RETURN 'fields' AS kind, matches
UNION ALL
MATCH (dataset:Dataset)
WHERE dataset.searchName CONTAINS $part
WITH dataset LIMIT $most
WITH count(*) AS matches
RETURN 'datasets' AS kind, matches
