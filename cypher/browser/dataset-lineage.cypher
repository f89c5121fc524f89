// Lineage of a dataset: now, in a window, or at an instant
// :param {namespace: 'postgres://warehouse:5432', dataset: 'dwh.reports.board_kpis', depth: null, direction: 'BACKWARD', start: null, end: null, at: null}
MATCH (:Dataset {namespace: $namespace, name: toString($dataset)})-[:SAME_AS]-*(start)
WITH collect(DISTINCT start) AS starts
UNWIND starts AS start
UNWIND CASE $direction WHEN 'BOTH' THEN [false, true] ELSE [$direction = 'FORWARD'] END AS forward
// First the edges that count, of all that were ever in reach: an EXISTS inside an expansion would stop it pruning.
MATCH (start)((here)-[e:FEEDS|SAME_AS]-() WHERE e:SAME_AS OR (here = startNode(e)) = forward)*(ever)
WITH DISTINCT starts, forward, ever, datetime(coalesce($start, '0001')) AS since, datetime(coalesce($end, '9999')) AS until
MATCH (ever)-[edge:FEEDS]-(far)
MATCH (write:Mapping {lineageId: edge.mapping})
WHERE ever = CASE WHEN forward THEN startNode(edge) ELSE endNode(edge) END AND CASE
  WHEN coalesce($start, $end) IS NULL THEN edge.validFrom <= datetime(coalesce($at, '9999-12-31')) < edge.validTo
  WHEN write.defined THEN edge.validFrom < until AND edge.validTo > since AND edge.validFrom < edge.validTo
  ELSE EXISTS { (write)<-[run:APPLIED WHERE run.startTime < until AND (run.open OR run.endTime >= since)]-() } END
WITH DISTINCT starts, forward, ever, edge, far
MATCH (ever)-[:SAME_AS]-*(near)
WITH starts, forward, collect(DISTINCT {near: near, edge: edge, far: far}) AS hops
// Then a breadth-first walk over those, in which another name of a dataset takes no step.
UNWIND reduce(walk = {frontier: starts, left: hops, taken: []}, step IN range(1, coalesce($depth, size(hops))) |
  CASE WHEN walk.frontier = [] THEN walk ELSE {
    frontier: [hop IN walk.left WHERE hop.near IN walk.frontier | hop.far],
    taken: walk.taken + [hop IN walk.left WHERE hop.near IN walk.frontier | hop {.edge, .far, step: step}],
    left: [hop IN walk.left WHERE NOT hop.near IN walk.frontier]} END).taken AS hop
WITH hop.edge AS edge, hop.far AS far, min(hop.step) AS step
RETURN step, far.name AS dataset, edge.job AS job,
       [path = (far)-[it:FEEDS]-() WHERE it = edge | path] + [path = (far)-[:SAME_AS]-() | path] AS graph
ORDER BY step, dataset
