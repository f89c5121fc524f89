// Runs never seen before.
UNWIND $rows AS row
MATCH (job:Job {lineageId: row.job})
CREATE (:Run {
  lineageId: row.id, runId: row.runId, job: row.job, state: row.state, startedAt: row.startedAt, endedAt: row.endedAt,
  startTime: datetime(row.startTime), endTime: datetime(row.endTime), subject: row.subject, error: row.error,
  roles: CASE WHEN size(row.roles) > 0 THEN row.roles END, problems: CASE WHEN size(row.problems) > 0 THEN row.problems END,
  approximate: row.approximate, parentKey: row.parentKey, parentJob: row.parentJob, parentRunId: row.parentRunId,
  rootJob: row.rootJob, rootRunId: row.rootRunId, stackTrace: row.stackTrace, failedAt: toInteger(row.failedAt),
  failedStartedAt: CASE WHEN row.failedAt IS NOT NULL THEN row.startedAt END,
  nominalStartTime: datetime(row.nominalStartTime), nominalEndTime: datetime(row.nominalEndTime),
  receivedAt: datetime(row.receivedAt), sender: row.sender, late: row.late, eventId: row.eventId,
  lineageClaims: row.claims, lineageTemplate: row.template
})-[:OF]->(job)
