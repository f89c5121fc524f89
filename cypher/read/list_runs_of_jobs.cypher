// A page of the runs of a few jobs, newest first.
UNWIND $jobs AS job
MATCH (run:Run)
WHERE run.job = job
  AND run.startedAt <= $cursorTime AND run.startedAt < $before
  AND CASE WHEN (run.startedAt < $cursorTime OR run.lineageId < $cursorId)
            AND (run.endedAt >= $after OR run.state = 'OPEN')
            AND ($state = '' OR (run.state = $state AND run.endedAt <= $instant)
                 OR ($state = 'RUNNING' AND (run.state = 'OPEN' OR run.endedAt > $instant)))
            AND ($subject = '' OR run.subject = $subject) AND ($role = '' OR $role IN run.roles)
            AND ($idPart = '' OR toLower(run.runId) CONTAINS $idPart)
           THEN true ELSE false END
RETURN run.lineageId
ORDER BY run.startedAt DESC, run.lineageId DESC LIMIT $first
