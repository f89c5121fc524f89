// What these runs have reported of each test.
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[result:ASSERTED]->(assertion:Assertion)
RETURN id, assertion.lineageId, result.reportedAt, result.success, result.severity, result.expected, result.actual
