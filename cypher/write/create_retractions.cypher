// Retractions never seen before.
UNWIND $rows AS row
CREATE (:LineageRetraction {lineageId: row.id, json: row.json})
