// The results of each dataset's assertions before `$before`, from the last pass before `$after`, if any is a failure.
// With `$passing`, even if none is.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)<-[:CHECKS]-(assertion:Assertion)<-[earlier:ASSERTED]-(:Run)
WHERE earlier.reportedAt < $before
WITH id, assertion, max(CASE WHEN earlier.success AND earlier.reportedAt < $after THEN earlier.reportedAt ELSE $never END) AS passed,
     max(coalesce(earlier.failedAt, $never)) AS failed
WHERE $passing OR (failed >= passed AND failed > $never)
MATCH (assertion)<-[result:ASSERTED]-(run:Run)
WHERE result.reportedAt >= passed AND result.reportedAt < $before
RETURN id, assertion.name, coalesce(assertion.`column`, ''), coalesce(assertion.kind, ''), result.reportedAt, run.lineageId,
       result.success, run.job, result.expected, result.actual
