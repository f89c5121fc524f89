// Schemas, tags and lineage as events stated them, once each.
UNWIND $rows AS row
CREATE (:LineageDocument {lineageId: row.id, json: row.json})
