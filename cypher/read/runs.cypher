// Runs by id.
UNWIND $ids AS id
MATCH (n:Run {lineageId: id})
RETURN n.lineageId, n.job, n.runId, n.startedAt, n.endedAt, n.state, n.parentJob, n.parentRunId, n.rootJob, n.rootRunId,
       n.error, n.problems, n.subject, n.roles, n.approximate, toString(n.nominalStartTime), toString(n.nominalEndTime),
       n.late, toString(n.receivedAt), n.sender, n.eventId
