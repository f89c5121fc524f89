// Fields that an event has named again.
UNWIND $rows AS row
WITH row.ids AS ids, datetime(row.lastSeen) AS lastSeen
UNWIND ids AS id
MATCH (field:Field {lineageId: id})
SET field.lastSeen = lastSeen
