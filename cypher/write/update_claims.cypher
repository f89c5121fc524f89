// The writer's notes on nodes that events have added to.
UNWIND $rows AS row
MATCH (claims:LineageClaims {lineageId: row.id})
SET claims.json = row.json
