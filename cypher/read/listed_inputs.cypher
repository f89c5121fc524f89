// Which of these datasets each run has listed as an input.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (dataset:Dataset {lineageId: row.dataset})
WITH row, run, dataset
MATCH (run)-[:READ_FROM]->(dataset)
RETURN run.lineageId, dataset.lineageId
