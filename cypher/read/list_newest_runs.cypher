// The newest runs that read or wrote each dataset, under any of its names, of those that overlap a window.
// They are sorted before they are checked, so that of most runs only the start is read.
UNWIND $rows AS row
CALL (row) {
  UNWIND row.names AS id
  MATCH (dataset:Dataset {lineageId: id})
  MATCH (dataset)<-[:READ_FROM|WROTE_TO]-(run)
  WITH run, run.startedAt AS started ORDER BY started DESC
  WHERE started < $before AND run:Run AND (run.endedAt >= $after OR run.state = 'OPEN')
  RETURN DISTINCT started, run.lineageId AS key
  ORDER BY started DESC, key DESC LIMIT $first
}
RETURN row.id, key
