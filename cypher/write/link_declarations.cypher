// The mappings that JobEvents state.
UNWIND $rows AS row
MATCH (one:Job {lineageId: row.id})
MATCH (other:Mapping {lineageId: row.mapping})
CREATE (one)-[:DECLARES]->(other)
