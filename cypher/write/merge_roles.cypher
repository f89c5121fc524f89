// Roles that hold or held a grant.
UNWIND $rows AS row
MERGE (n:Role {lineageId: row.id})
ON CREATE SET n.name = row.name
