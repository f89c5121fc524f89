// Which of these documents are stored.
UNWIND $ids AS id
MATCH (n:LineageDocument {lineageId: id})
RETURN n.lineageId
