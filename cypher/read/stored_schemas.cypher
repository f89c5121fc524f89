// Which of these schemas are stored.
UNWIND $ids AS id
MATCH (n:Schema {lineageId: id})
RETURN n.lineageId
