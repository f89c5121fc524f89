// Every dataset name.
MATCH (n:Dataset)
WHERE n.lineageId IS NOT NULL
RETURN n.lineageId
