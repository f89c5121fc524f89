// How many runs `list_failed_runs` has on all its pages.
MATCH (run:Run)
WHERE run.failedStartedAt < $before
  AND CASE WHEN (run.endedAt >= $after OR run.state = 'OPEN')
            AND ($anyJob OR run.job IN $jobs)
            AND ($state = '' OR (run.state = $state AND run.endedAt <= $instant)
                 OR ($state = 'RUNNING' AND (run.state = 'OPEN' OR run.endedAt > $instant)))
            AND ($subject = '' OR run.subject = $subject) AND ($role = '' OR $role IN run.roles)
            AND ($idPart = '' OR toLower(run.runId) CONTAINS $idPart)
           THEN true ELSE false END
  AND run.lineageId <> ''
RETURN count(*)
