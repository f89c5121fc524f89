// Notes on each dataset name the last write that touched it, and the last that changed more than its times and runs.
UNWIND $rows AS row
MATCH (n:Dataset {lineageId: row.id})
SET n.lineageTouched = row.version, n.lineageChanged = coalesce(nullIf(row.changed, 0), n.lineageChanged)
