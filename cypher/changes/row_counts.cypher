// The row counts in the quality metrics of each job's runs that ended within a span, and of its last `$earlier` before.
UNWIND $ids AS id
CALL (id) {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, startedAt)
  WHERE run.job = id AND run.startedAt >= $after AND run.startedAt < $before
  RETURN run
  UNION ALL
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, startedAt)
  WHERE run.job = id AND run.startedAt < $after
  RETURN run
  ORDER BY run.job DESC, run.startedAt DESC LIMIT $earlier + 1
}
WITH id, run WHERE run.endedAt < $before AND run.state IN ['COMPLETE', 'FAIL']
MATCH (run)-[reported:REPORTED {name: 'dataQualityMetrics'}]->()
MATCH (run)-[counted:READ_FROM]->(dataset)
WHERE dataset.lineageId = reported.dataset AND counted.rows IS NOT NULL
RETURN id, run.endedAt, run.lineageId, counted.rows, dataset.lineageId
