// What a dataset or a source can be for a time.
UNWIND $rows AS row
MERGE (n:State {lineageId: row.id})
ON CREATE SET n.name = row.name
