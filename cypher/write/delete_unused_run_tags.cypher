// Those of these tags that no run has any more.
UNWIND $rows AS row
MATCH (tag:RunTag {lineageId: row.id})
WHERE NOT EXISTS { MATCH (tag)<-[:HAS_TAG]-() }
DETACH DELETE tag
