// How much each run read and wrote of each dataset.
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[link:READ_FROM]->(dataset:Dataset)
RETURN id, dataset.lineageId AS dataset, false AS output, link.rows AS rowCount, link.bytes AS size, link.partition AS part
UNION ALL
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
MATCH (run)-[link:WROTE_TO]->(dataset:Dataset)
RETURN id, dataset.lineageId AS dataset, true AS output, link.rows AS rowCount, link.bytes AS size, link.partition AS part
