// A relationship's type is its label here, and only the last clause can sort.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[link:READ_FROM|WROTE_TO]-(run:Run)
WHERE run.startedAt <= $cursorTime AND run.startedAt < $before
  AND CASE WHEN (run.startedAt < $cursorTime OR run.lineageId < $cursorId)
            AND (run.endedAt >= $after OR run.state = 'OPEN')
            AND ($anyJob OR run.job IN $jobs) AND (NOT $wrote OR label(link) = 'WROTE_TO')
            AND ($state = '' OR (run.state = $state AND run.endedAt <= $instant)
                 OR ($state = 'RUNNING' AND (run.state = 'OPEN' OR run.endedAt > $instant)))
            AND ($subject = '' OR run.subject = $subject) AND ($role = '' OR $role IN run.roles)
            AND ($idPart = '' OR toLower(run.runId) CONTAINS $idPart)
           THEN true ELSE false END
WITH DISTINCT run
RETURN run.lineageId
ORDER BY run.startedAt DESC, run.lineageId DESC LIMIT $first
