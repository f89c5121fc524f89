// Dataset names. A null type or description leaves the property as it is, and an empty one removes it.
UNWIND $rows AS row
MERGE (n:Dataset {lineageId: row.id})
ON CREATE SET n.namespace = row.namespace, n.name = row.name, n.fullName = row.fullName, n.searchName = row.searchName,
              n.tableName = row.tableName, n.sortKey = row.sortKey
SET n.firstSeen = datetime(row.firstSeen), n.lastSeen = datetime(row.lastSeen), n.annotatedAt = datetime(row.annotatedAt),
    n.type = nullIf(coalesce(row.type, n.type), ''), n.subType = nullIf(coalesce(row.subType, n.subType), ''),
    n.description = nullIf(coalesce(row.description, n.description), ''),
    n.preferred = row.preferred, n.ignoresCase = row.ignoresCase, n.renamed = row.renamed,
    n.caseCollisions = CASE WHEN size(row.caseCollisions) > 0 THEN row.caseCollisions END,
    n.flatFields = CASE WHEN size(row.flatFields) > 0 THEN row.flatFields END,
    n.lineageGroup = row.aliasGroup
