// One node for each key.
UNWIND $rows AS row
MERGE (n:Tag {lineageId: row.id})
ON CREATE SET n.key = row.name
