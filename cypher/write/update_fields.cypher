// Fields that an event has described differently.
UNWIND $rows AS row
MATCH (field:Field {lineageId: row.id})
SET field.name = row.name, field.type = row.type, field.description = row.description,
    field.firstSeen = datetime(row.firstSeen), field.lastSeen = datetime(row.lastSeen)
