// Which of these datasets each run has listed as an input.
// SKIP makes Neo4j find both ends first, and then start from the one with fewer relationships.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (dataset:Dataset {lineageId: row.dataset})
WITH row, run, dataset SKIP 0
MATCH (run)-[:READ_FROM]->(dataset)
RETURN run.lineageId, dataset.lineageId
