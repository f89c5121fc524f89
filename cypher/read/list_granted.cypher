// The dataset names on which a role holds a grant at an instant.
MATCH (role:Role {lineageId: $role})
MATCH (role)-[granted:GRANTED]->(n:Dataset)
WHERE granted.since <= $instant AND (granted.current OR granted.until > $instant)
RETURN n.lineageId, n.lineageGroup, n.namespace, coalesce(n.fullName, n.name)
