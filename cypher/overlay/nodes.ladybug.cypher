// A node is its properties.
UNWIND $ids AS id
MATCH (n:<0> {lineageId: id})
RETURN id, n
