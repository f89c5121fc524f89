// How much a run read, unless a later event of it has said so.
// SKIP makes Neo4j find both ends first, and then start from the one with fewer relationships.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (dataset:Dataset {lineageId: row.dataset})
WITH row, run, dataset SKIP 0
MATCH (run)-[link:READ_FROM]->(dataset)
WHERE coalesce(link.lineageWeight, '') < row.weight
SET link.rows = toInteger(row.rowCount), link.bytes = toInteger(row.size), link.lineageWeight = row.weight
