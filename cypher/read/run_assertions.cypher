// The tests that these runs reported, with their results.
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[result:ASSERTED]->(assertion:Assertion)-[:CHECKS]->(dataset:Dataset)
RETURN id, dataset.lineageId, assertion.name, assertion.kind, assertion.`column`, result.success, result.severity,
       result.expected, result.actual
