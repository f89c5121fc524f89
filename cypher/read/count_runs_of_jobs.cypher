// How many runs `list_runs_of_jobs` has on all its pages.
UNWIND $jobs AS job
MATCH (run:Run)
WHERE run.job = job AND run.startedAt < $before
  AND CASE WHEN (run.endedAt >= $after OR run.state = 'OPEN')
            AND ($state = '' OR (run.state = $state AND run.endedAt <= $instant)
                 OR ($state = 'RUNNING' AND (run.state = 'OPEN' OR run.endedAt > $instant)))
            AND ($subject = '' OR run.subject = $subject) AND ($role = '' OR $role IN run.roles)
            AND ($idPart = '' OR toLower(run.runId) CONTAINS $idPart)
           THEN true ELSE false END
RETURN count(*)
