// There are no subqueries, so this first finds each job's last success before the span.
UNWIND $ids AS id
MATCH (job:Job {lineageId: id})
MATCH (job)<-[:OF]-(earlier:Run)
WITH id, max(CASE WHEN earlier.endedAt < $after AND earlier.state = 'COMPLETE' THEN earlier.startedAt ELSE $never END) AS earliest,
     max(CASE WHEN earlier.state IN ['FAIL', 'ABORT'] THEN earlier.startedAt ELSE $never END) AS failed
WHERE failed >= earliest AND failed > $never
MATCH (again:Job {lineageId: id})
MATCH (again)<-[:OF]-(run:Run)
WHERE run.startedAt >= earliest AND run.endedAt < $before AND run.state IN ['COMPLETE', 'FAIL', 'ABORT']
RETURN id, run.startedAt, run.lineageId, run.endedAt, run.state <> 'COMPLETE'
