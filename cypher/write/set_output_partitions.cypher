// The partition that a run wrote, unless a later event of it has named one. SKIP is as in `measure_outputs`.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (dataset:Dataset {lineageId: row.dataset})
WITH row, run, dataset SKIP 0
MATCH (run)-[link:WROTE_TO]->(dataset)
WHERE coalesce(link.lineagePartitionWeight, '') < row.weight
SET link.partition = row.part, link.lineagePartitionWeight = row.weight
