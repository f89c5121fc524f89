// Lineage of a dataset: now, in a window, or at an instant
// :param {namespace: 'postgres://warehouse:5432', dataset: 'dwh.reports.board_kpis', depth: null, direction: 'BACKWARD', start: null, end: null, at: null}
MATCH (:Dataset {namespace: $namespace, name: toString($dataset)})-[:SAME_AS]-*(start)
WITH DISTINCT start
UNWIND CASE $direction WHEN 'BOTH' THEN [false, true] ELSE [$direction = 'FORWARD'] END AS forward
// First the edges that count, of all that were ever in reach: an EXISTS inside an expansion would stop it pruning.
MATCH (start)((here)-[e:FEEDS|SAME_AS]-() WHERE e:SAME_AS OR (here = startNode(e)) = forward)*(ever)
WITH DISTINCT start, forward, ever, datetime(coalesce($start, '0001')) AS since, datetime(coalesce($end, '9999')) AS until
MATCH (ever)-[e:FEEDS]-()
MATCH (write:Mapping {lineageId: e.mapping})
WHERE (ever = startNode(e)) = forward AND CASE
  WHEN coalesce($start, $end) IS NULL THEN e.validFrom <= datetime(coalesce($at, '9999-12-31')) < e.validTo
  WHEN write.defined THEN e.validFrom < until AND e.validTo > since AND e.validFrom < e.validTo
  ELSE EXISTS { (write)<-[run:APPLIED WHERE run.startTime < until AND (run.open OR run.endTime >= since)]-() } END
WITH start, forward, collect(e) AS counted
// Then the trace over those.
MATCH path = (start)((here)-[e:FEEDS|SAME_AS]-()
  WHERE e:SAME_AS OR (here = startNode(e)) = forward AND e IN counted)*(near)
WITH near, forward, counted, min(length(path)) + 1 AS step
MATCH link = (near)-[edge:FEEDS]-(far)
WHERE step <= coalesce($depth, step) AND edge IN counted AND (near = startNode(edge)) = forward
RETURN min(step) AS step, far.name AS dataset, edge.job AS job, [link] + [path = (far)-[:SAME_AS]-() | path] AS graph
ORDER BY step, dataset
