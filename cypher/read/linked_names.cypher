// The names that each of these has a SAME_AS with.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:SAME_AS]-(other:Dataset)
WHERE other.lineageId IS NOT NULL
RETURN id, other.lineageId
