// The same, where a relationship's type is its label.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[link:READ_FROM|WROTE_TO]-(run:Run)
WHERE run.startedAt < $before
  AND CASE WHEN (run.endedAt >= $after OR run.state = 'OPEN')
            AND ($anyJob OR run.job IN $jobs) AND (NOT $wrote OR label(link) = 'WROTE_TO')
            AND ($state = '' OR (run.state = $state AND run.endedAt <= $instant)
                 OR ($state = 'RUNNING' AND (run.state = 'OPEN' OR run.endedAt > $instant)))
            AND ($subject = '' OR run.subject = $subject) AND ($role = '' OR $role IN run.roles)
            AND ($idPart = '' OR toLower(run.runId) CONTAINS $idPart)
           THEN true ELSE false END
RETURN count(DISTINCT run.lineageId)
