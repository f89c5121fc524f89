// The writer's notes on nodes that are gone.
UNWIND $ids AS id
MATCH (claims:LineageClaims {lineageId: id})
DELETE claims
