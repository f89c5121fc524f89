// Two names that an admin has joined since.
UNWIND $rows AS row
MATCH (one:Dataset {lineageId: row.id})
MATCH (one)-[link:DISTINCT_FROM]->(other:Dataset)
WHERE other.lineageId = row.other
DELETE link
