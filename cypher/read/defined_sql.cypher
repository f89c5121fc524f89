// The SQL of each definition, and the instants at which it came into force and left it, in turn.
UNWIND $ids AS id
MATCH (mapping:Mapping {lineageId: id})
RETURN id, mapping.sql, mapping.inForce
