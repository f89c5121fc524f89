// The relationships that match a pattern at these nodes, with every property.
UNWIND $ids AS id
MATCH (n:<0> {lineageId: id})
MATCH (n)<1>(other:<2>)
WHERE other.lineageId IS NOT NULL
RETURN collect([id, other.lineageId, properties(r)]) AS rows
