// One node for each key that people have noted.
UNWIND $rows AS row
MERGE (n:Property {lineageId: row.id})
ON CREATE SET n.key = row.name
