// The relationships that match a pattern at these nodes, with every property.
// SKIP keeps the far end out of the plan. Otherwise Neo4j may scan its label once for each id.
UNWIND $ids AS id
MATCH (n:<0> {lineageId: id})
UNWIND COLLECT {
  MATCH (n)<1>(other)
  WITH r, other SKIP 0
  WHERE other:<2> AND other.lineageId IS NOT NULL
  RETURN [id, other.lineageId, properties(r)]
} AS row
RETURN collect(row) AS rows
