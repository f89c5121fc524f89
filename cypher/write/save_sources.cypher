// Sources.
UNWIND $rows AS row
MERGE (n:Source {lineageId: row.id})
SET n.namespace = row.namespace, n.name = row.name, n.uri = row.uri, n.kind = row.kind,
    n.firstSeen = datetime(row.firstSeen), n.declared = row.declared, n.firstDeclared = datetime(row.firstDeclared),
    n.attached = row.attached
