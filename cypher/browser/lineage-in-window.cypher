// Lineage of a column: now, in a window, or at an instant
// :param {namespace: 'postgres://warehouse:5432', dataset: 'dwh.reports.board_kpis', field: 'net_revenue', depth: null, indirect: false, direction: 'BACKWARD', start: '2020-01-01', end: null, at: null}
MATCH (:Dataset {namespace: $namespace, name: toString($dataset)})-[:SAME_AS]-*(named)
WITH DISTINCT named
MATCH (named)-[:HAS_FIELD]->(start:Field WHERE toLower(start.name) = toLower($field))
UNWIND CASE $direction WHEN 'BOTH' THEN [false, true] ELSE [$direction = 'FORWARD'] END AS forward
// First the edges that count, of all that were ever in reach: an EXISTS inside an expansion would stop it pruning.
MATCH (start)((here)-[e:FLOWS_TO|AFFECTS|RENAMED_TO|HAS_FIELD|ALIAS_OF|PART_OF]-()
  WHERE e:ALIAS_OF|PART_OF OR (here = startNode(e)) = forward)*(ever)
WITH DISTINCT start, forward, ever, datetime(coalesce($start, '0001')) AS since, datetime(coalesce($end, '9999')) AS until
MATCH (ever)-[e:FLOWS_TO|AFFECTS|RENAMED_TO]-()
MATCH (write:Mapping {lineageId: e.mapping})
WHERE ever = CASE WHEN forward THEN startNode(e) ELSE endNode(e) END AND ($indirect OR coalesce(e.direct, true)) AND CASE
  WHEN coalesce($start, $end) IS NULL THEN e.validFrom <= datetime(coalesce($at, '9999-12-31')) < e.validTo
  WHEN write.defined THEN e.validFrom < until AND e.validTo > since AND e.validFrom < e.validTo
  ELSE EXISTS { (write)<-[run:APPLIED WHERE run.startTime < until AND (run.open OR run.endTime >= since)]-() } END
WITH start, forward, collect(e) AS counted
// Then the trace over those.
MATCH path = (start)((here)-[e:FLOWS_TO|AFFECTS|RENAMED_TO|HAS_FIELD|ALIAS_OF|PART_OF]-()
  WHERE e:ALIAS_OF|PART_OF OR (here = startNode(e)) = forward AND (e:HAS_FIELD OR e IN counted))*(near)
WITH near, forward, counted, min(length(path)) + 1 AS step
MATCH link = (near)-[edge:FLOWS_TO|AFFECTS|RENAMED_TO]-(far)<-[:HAS_FIELD]-{0,1}(owner:Dataset)
WHERE step <= coalesce($depth, step) AND edge IN counted
  AND near = CASE WHEN forward THEN startNode(edge) ELSE endNode(edge) END
RETURN min(step) AS step, owner.name AS dataset, CASE WHEN far:Field THEN far.name ELSE '*' END AS field,
       edge.kinds AS kinds, edge.job AS job,
       [link] + [path = (near:Field)-[:HAS_FIELD|ALIAS_OF]-() | path] + [path = (owner)-[:SAME_AS]-() | path] AS graph
ORDER BY step, dataset, field
