// Documents by id.
UNWIND $ids AS id
MATCH (document:LineageDocument {lineageId: id})
RETURN document.lineageId, document.json
