// An empty list needs its type spelled out.
UNWIND $rows AS row
MATCH (mapping:Mapping {lineageId: row.id})
SET mapping.inForce = CAST(row.instants AS INT64[])
