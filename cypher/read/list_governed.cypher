// The dataset names that had carried a role tag by an instant.
MATCH (n:Dataset)-[held:HAS_STATE]->(state:State {name: 'GOVERNED'})
WHERE held.validFrom < $until AND held.validTo > $since
RETURN n.lineageId, n.lineageGroup, n.namespace, coalesce(n.fullName, n.name)
