// Mappings that no run applies any more.
UNWIND $rows AS row
MATCH (mapping:Mapping {lineageId: row.id})
DETACH DELETE mapping
