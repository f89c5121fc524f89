// The writer's notes on these nodes.
UNWIND $ids AS id
MATCH (claims:LineageClaims {lineageId: id})
RETURN claims.lineageId, claims.json
