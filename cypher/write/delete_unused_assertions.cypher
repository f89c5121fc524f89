// Those of these tests that no run reports any more.
UNWIND $rows AS row
MATCH (assertion:Assertion {lineageId: row.id})
WHERE NOT EXISTS { MATCH (assertion)<-[:ASSERTED]-() }
DETACH DELETE assertion
