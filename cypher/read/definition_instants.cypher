// The instants at which a definition came into force and left it, in turn.
MATCH (mapping:Mapping {lineageId: $id})
RETURN mapping.inForce
