// When each definition came into force and left it, in turn.
UNWIND $rows AS row
MATCH (mapping:Mapping {lineageId: row.id})
SET mapping.inForce = row.instants
