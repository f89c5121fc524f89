// There are no subqueries, so this runs once for each row.
MATCH (mapping:Mapping {lineageId: $id})<-[applied:APPLIED]-(run:Run)
WHERE (applied.endedAt >= $after OR applied.open) AND applied.startedAt < $before AND applied.statedAt <= $stated
RETURN mapping.lineageId, run.lineageId
ORDER BY applied.endedAt DESC, run.lineageId DESC LIMIT $first
