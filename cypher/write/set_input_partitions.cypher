// The partition that a run read, unless a later event of it has named one. SKIP is as in `measure_inputs`.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (dataset:Dataset {lineageId: row.dataset})
WITH row, run, dataset SKIP 0
MATCH (run)-[link:READ_FROM]->(dataset)
WHERE coalesce(link.lineagePartitionWeight, '') < row.weight
SET link.partition = row.part, link.lineagePartitionWeight = row.weight
