// There are no subqueries, so this gives all the runs before the span.
UNWIND $ids AS id
MATCH (job:Job {lineageId: id})
MATCH (job)<-[:OF]-(run:Run)-[reported:REPORTED]->(:Facet)
WHERE reported.name = 'dataQualityMetrics' AND run.endedAt < $before AND run.state IN ['COMPLETE', 'FAIL']
MATCH (run)-[counted:READ_FROM]->(dataset:Dataset)
WHERE dataset.lineageId = reported.dataset AND counted.rows IS NOT NULL
RETURN id, run.endedAt, run.lineageId, counted.rows, dataset.lineageId
