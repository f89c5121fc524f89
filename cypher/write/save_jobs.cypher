// Jobs. A null description or SQL leaves the property as it is, and an empty one removes it.
UNWIND $rows AS row
MERGE (n:Job {lineageId: row.id})
ON CREATE SET n.namespace = row.namespace, n.name = row.name, n.fullName = row.fullName, n.searchName = row.searchName,
              n.sortKey = row.sortKey
SET n.firstSeen = datetime(row.firstSeen), n.lastSeen = datetime(row.lastSeen),
    n.description = nullIf(coalesce(row.description, n.description), ''), n.sql = nullIf(coalesce(row.sql, n.sql), '')
