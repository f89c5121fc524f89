// The newest runs that read or wrote each dataset, under any of its names, of those that overlap a window.
UNWIND $rows AS row
CALL (row) {
  UNWIND row.names AS id
  MATCH (dataset:Dataset {lineageId: id})
  MATCH (dataset)<-[:READ_FROM|WROTE_TO]-(run:Run)
  WHERE CASE WHEN run.startedAt < $before AND (run.endedAt >= $after OR run.state = 'OPEN') THEN true ELSE false END
  WITH DISTINCT run
  RETURN run
  ORDER BY run.startedAt DESC, run.lineageId DESC LIMIT $first
}
RETURN row.id, run.lineageId
