// Owners of datasets and jobs.
UNWIND $rows AS row
MERGE (n:Owner {lineageId: row.id})
ON CREATE SET n.name = row.name
