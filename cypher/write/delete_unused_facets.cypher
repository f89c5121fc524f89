// Those of these facets that nothing has any more.
UNWIND $rows AS row
MATCH (facet:Facet {lineageId: row.id})
WHERE NOT EXISTS { MATCH (facet)<-[:HAS_FACET|REPORTED]-() }
DETACH DELETE facet
