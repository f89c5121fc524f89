// Each type and description that a schema had given these fields by an instant, with when it last began to hold.
UNWIND $ids AS id
MATCH (field:Field {lineageId: id})
MATCH (field)<-[listed:HAS_COLUMN]-(:Schema)<-[held:HAS_SCHEMA]-(:Dataset)
WHERE held.validFrom < $until
WITH id, coalesce(listed.type, '') AS kind, coalesce(listed.description, '') AS text, max(held.validFrom) AS stated
RETURN id, toString(stated), kind, text
