// A run has grown longer and still says the same.
// `= true` keeps Neo4j from starting at the index of all the mapping's runs.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (run)-[applied:APPLIED]->(:Mapping)
WHERE (applied.mapping = row.mapping) = true
SET applied.startedAt = row.startedAt, applied.statedAt = row.statedAt, applied.endedAt = row.endedAt,
    applied.startTime = datetime(row.startTime), applied.endTime = datetime(row.endTime), applied.open = row.open
