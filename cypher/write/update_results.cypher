// A later event of a run has reported a test again.
// `= true` keeps Neo4j from starting at the test, and passing over all its runs.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (run)-[result:ASSERTED]->(assertion:Assertion)
WHERE (assertion.lineageId = row.assertion) = true
SET result.success = row.success, result.severity = row.severity, result.expected = row.expected, result.actual = row.actual,
    result.reportedAt = row.reportedAt, result.failedAt = CASE WHEN row.success = false THEN row.reportedAt END
