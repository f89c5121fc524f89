// Runs that another event has added to.
UNWIND $rows AS row
MATCH (n:Run {lineageId: row.id})
SET n.state = row.state, n.startedAt = row.startedAt, n.endedAt = row.endedAt, n.startTime = datetime(row.startTime),
    n.endTime = datetime(row.endTime), n.subject = row.subject, n.error = row.error, n.approximate = row.approximate,
    n.roles = CASE WHEN size(row.roles) > 0 THEN row.roles END, n.problems = CASE WHEN size(row.problems) > 0 THEN row.problems END,
    n.parentKey = row.parentKey, n.parentJob = row.parentJob, n.parentRunId = row.parentRunId,
    n.rootJob = row.rootJob, n.rootRunId = row.rootRunId, n.stackTrace = row.stackTrace, n.failedAt = toInteger(row.failedAt),
    n.failedStartedAt = CASE WHEN row.failedAt IS NOT NULL THEN row.startedAt END,
    n.nominalStartTime = datetime(row.nominalStartTime), n.nominalEndTime = datetime(row.nominalEndTime),
    n.receivedAt = datetime(row.receivedAt), n.sender = row.sender, n.late = row.late, n.eventId = row.eventId,
    n.lineageClaims = row.claims, n.lineageTemplate = row.template
