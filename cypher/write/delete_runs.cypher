// Old runs, for `prune`.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
DETACH DELETE run
