// Every source, with each interval in which it was attached.
MATCH (n:Source)
WHERE n.lineageId IS NOT NULL
OPTIONAL MATCH (n)-[held:HAS_STATE]->(:State)
RETURN n.namespace, n.name, n.uri, n.kind, toString(n.firstSeen), toString(n.firstDeclared),
       toString(held.validFrom), toString(held.validTo), held.uri, held.kind
