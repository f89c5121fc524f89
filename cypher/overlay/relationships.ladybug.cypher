// A relationship is its properties.
UNWIND $ids AS id
MATCH (n:<0> {lineageId: id})
MATCH (n)<1>(other:<2>)
RETURN id, other.lineageId, r
