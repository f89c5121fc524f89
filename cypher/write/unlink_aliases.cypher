// Names that are no longer linked. A link starts at the lower id.
UNWIND $rows AS row
MATCH (one:Dataset {lineageId: row.id})
MATCH (one)-[link:SAME_AS]->(other:Dataset)
WHERE other.lineageId = row.other
DELETE link
