// The writer's notes on new nodes.
UNWIND $rows AS row
CREATE (:LineageClaims {lineageId: row.id, json: row.json})
