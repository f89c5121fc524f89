// Sums up a mapping's runs again, after its first or its longest was taken away.
UNWIND $ids AS id
MATCH (mapping:Mapping {lineageId: id})
MATCH (mapping)<-[applied:APPLIED]-(:Run)
RETURN mapping.lineageId, min(applied.startedAt), min(applied.statedAt), max(applied.endedAt - applied.startedAt),
       min(CASE WHEN applied.open THEN applied.startedAt END)
