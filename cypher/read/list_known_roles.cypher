// The roles that had held a grant by an instant.
MATCH (role:Role)
WHERE role.lineageId IS NOT NULL
  AND EXISTS { MATCH (role)-[granted:GRANTED]->(:Dataset) WHERE granted.since <= $instant }
RETURN role.name
