// The summary of a mapping's runs. A null SQL leaves the property as it is, and an empty one removes it.
UNWIND $rows AS row
MATCH (n:Mapping {lineageId: row.id})
SET n.startTime = datetime(row.startTime), n.statedTime = datetime(row.statedTime), n.endTime = datetime(row.endTime),
    n.openSince = datetime(row.openSince), n.longestRun = row.longestRun, n.sql = nullIf(coalesce(row.sql, n.sql), '')
