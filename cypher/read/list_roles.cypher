// Every role, with whether it holds a grant at an instant.
MATCH (role:Role)
WHERE role.lineageId IS NOT NULL AND EXISTS { MATCH (role)-[:GRANTED]->(:Dataset) }
RETURN role.name, EXISTS {
  MATCH (role)-[granted:GRANTED]->(:Dataset)
  WHERE granted.since <= $instant AND (granted.current OR granted.until > $instant)
}
