// How many dataset names hold a text, counted up to a limit.
MATCH (n:Dataset)
WHERE n.searchName CONTAINS $dataset AND n.lineageId IS NOT NULL
WITH n LIMIT $most
RETURN count(*)
