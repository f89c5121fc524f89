// For each dataset, the jobs whose runs wrote it in a span: how many runs did, and how many of them failed.
// For most datasets a mapping's summary settles it, so their runs are not read: they get one row with no job.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
WITH id, dataset, EXISTS {
  MATCH (mapping:Mapping)-[:WRITES]->(dataset)
  WHERE NOT mapping.defined AND mapping.startTime < $until AND mapping.endTime >= $since
    AND (mapping.startTime >= $since OR mapping.endTime < $until)
} AS written
WHERE written
RETURN id, '' AS job, 1 AS runs, 0 AS failures
UNION ALL
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
WITH id, dataset
WHERE NOT EXISTS {
  MATCH (mapping:Mapping)-[:WRITES]->(dataset)
  WHERE NOT mapping.defined AND mapping.startTime < $until AND mapping.endTime >= $since
    AND (mapping.startTime >= $since OR mapping.endTime < $until)
}
MATCH (dataset)<-[:WROTE_TO]-(run:Run)
WHERE run.startTime < $until AND (run.endTime >= $since OR run.state = 'OPEN')
RETURN id, run.job AS job, count(*) AS runs, count(CASE WHEN run.state = 'FAIL' OR run.state = 'ABORT' THEN 1 END) AS failures
