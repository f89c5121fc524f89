// Every retraction that the graph knows of.
MATCH (n:LineageRetraction)
WHERE n.lineageId >= ''
RETURN n.lineageId
