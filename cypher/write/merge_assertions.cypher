// Data quality tests, unless the graph has them.
UNWIND $rows AS row
OPTIONAL MATCH (known:Assertion {lineageId: row.id})
WITH row, known WHERE known IS NULL
MATCH (dataset:Dataset {lineageId: row.dataset})
CREATE (:Assertion {lineageId: row.id, name: row.name, kind: row.kind, `column`: row.columnName})-[:CHECKS]->(dataset)
