// The writer's notes on these runs, with the ids that a template leaves out.
UNWIND $ids AS id
MATCH (run:Run {lineageId: id})
RETURN id, run.lineageClaims, run.job, run.lineageTemplate, run.runId, run.parentRunId, run.rootRunId
