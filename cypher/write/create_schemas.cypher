// Schemas that have come into force for the first time.
UNWIND $rows AS row
CREATE (:Schema {lineageId: row.id, name: row.name})
