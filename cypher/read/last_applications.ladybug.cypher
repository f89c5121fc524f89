// There are no subqueries, so this runs once for each row. Nor is there an index, so it reads the mapping's runs.
MATCH (mapping:Mapping {lineageId: $id})<-[applied:APPLIED]-(:Run)
RETURN mapping.lineageId, applied.endedAt, coalesce(applied.sqlFacet, '') AS sqlFacet
ORDER BY applied.endedAt DESC, sqlFacet DESC LIMIT 1
