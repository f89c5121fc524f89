// The inputs and outputs of each run, as sides 0 and 1.
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[:READ_FROM]->(dataset:Dataset)
RETURN id, 0 AS side, collect(dataset.lineageId) AS datasets
UNION ALL
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[:WROTE_TO]->(dataset:Dataset)
RETURN id, 1 AS side, collect(dataset.lineageId) AS datasets
