// There are no subqueries, so this runs once for each row.
UNWIND $names AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[:READ_FROM|WROTE_TO]-(run:Run)
WHERE run.startedAt < $before AND (run.endedAt >= $after OR run.state = 'OPEN')
WITH DISTINCT run
RETURN $id, run.lineageId
ORDER BY run.startedAt DESC, run.lineageId DESC LIMIT $first
