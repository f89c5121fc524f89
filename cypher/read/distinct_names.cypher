// The names that an admin has said are other datasets than these. Each pair comes once, under its lower id.
UNWIND $ids AS id
MATCH (one:Dataset {lineageId: id})
MATCH (one)-[:DISTINCT_FROM]->(other:Dataset)
RETURN id, other.lineageId
