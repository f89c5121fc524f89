// Which of these documents are not stored yet, as one list.
UNWIND $ids AS id
OPTIONAL MATCH (n:LineageDocument {lineageId: id})
WITH id, n WHERE n IS NULL
RETURN collect(id)
