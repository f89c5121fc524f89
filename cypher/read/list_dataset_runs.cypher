// A page of the runs that read or wrote one dataset, under any of its names, newest first.
// They are sorted before they are checked, so that of most runs only the start is read.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[link:READ_FROM|WROTE_TO]-(run)
WITH link, run, run.startedAt AS started ORDER BY started DESC
WHERE started <= $cursorTime AND started < $before AND run:Run
  AND (started < $cursorTime OR run.lineageId < $cursorId)
  AND (run.endedAt >= $after OR run.state = 'OPEN')
  AND ($anyJob OR run.job IN $jobs) AND (NOT $wrote OR type(link) = 'WROTE_TO')
  AND ($state = '' OR (run.state = $state AND run.endedAt <= $instant)
       OR ($state = 'RUNNING' AND (run.state = 'OPEN' OR run.endedAt > $instant)))
  AND ($subject = '' OR run.subject = $subject) AND ($role = '' OR $role IN run.roles)
  AND ($idPart = '' OR toLower(run.runId) CONTAINS $idPart)
WITH DISTINCT started, run.lineageId AS key
RETURN key
ORDER BY started DESC, key DESC LIMIT $first
