// A run's result of a test. Only a failure has `failedAt`, so its index holds no others.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (assertion:Assertion {lineageId: row.assertion})
CREATE (run)-[:ASSERTED {
  success: row.success, severity: row.severity, expected: row.expected, actual: row.actual,
  reportedAt: row.reportedAt, failedAt: CASE WHEN row.success = false THEN row.reportedAt END
}]->(assertion)
