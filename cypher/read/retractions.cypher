// Retractions by id.
UNWIND $ids AS id
MATCH (n:LineageRetraction {lineageId: id})
RETURN n.json
