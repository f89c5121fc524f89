// Lineage of a dataset: now, in a window, or at an instant
// :param {namespace: 'postgres://warehouse:5432', dataset: 'dwh.reports.board_kpis', depth: null, direction: 'BACKWARD', start: null, end: null, at: null}
MATCH (:Dataset {namespace: $namespace, name: toString($dataset)})-[:SAME_AS]-*(start)
WITH collect(DISTINCT start) AS starts
UNWIND starts AS start
UNWIND CASE $direction WHEN 'BOTH' THEN [false, true] ELSE [$direction = 'FORWARD'] END AS forward
// First the edges that count, of all that were ever in reach: an EXISTS inside an expansion would stop it pruning.
MATCH (start)((here)-[e:FEEDS|SAME_AS]-() WHERE e:SAME_AS OR (here = startNode(e)) = forward)*(ever)
WITH DISTINCT starts, forward, ever, datetime(coalesce($start, '0001-01-01')) AS since, datetime(coalesce($end, '9999-12-31')) AS until
MATCH (ever)-[e:FEEDS]-()
MATCH (write:Mapping {lineageId: e.mapping})
WHERE ever = CASE WHEN forward THEN startNode(e) ELSE endNode(e) END AND CASE
  WHEN coalesce($start, $end) IS NULL THEN e.validFrom <= datetime(coalesce($at, '9999-12-31')) < e.validTo
  WHEN write.defined THEN e.validFrom < until AND e.validTo > since AND e.validFrom < e.validTo
  ELSE EXISTS { (write)<-[run:APPLIED WHERE run.startTime < until AND (run.open OR run.endTime >= since)]-() } END
// An edge leads on from its dataset under any name.
WITH DISTINCT starts, forward, e, ever
MATCH (ever)-[:SAME_AS]-*(near)
WITH DISTINCT starts, forward, e, near
WITH starts, forward, collect({near: near, far: CASE WHEN forward THEN endNode(e) ELSE startNode(e) END, edge: e}) AS hops
// Then a breadth-first walk over those hops, so that only lineage counts towards the depth.
WITH reduce(walk = {frontier: starts, left: hops, levels: []}, step IN range(1, coalesce($depth, size(hops))) |
  CASE WHEN walk.frontier = [] THEN walk ELSE {
    frontier: [hop IN walk.left WHERE hop.near IN walk.frontier | hop.far],
    levels: walk.levels + [[hop IN walk.left WHERE hop.near IN walk.frontier]],
    left: [hop IN walk.left WHERE NOT hop.near IN walk.frontier]
  } END).levels AS levels
UNWIND range(1, size(levels)) AS step
UNWIND levels[step - 1] AS hop
WITH hop.edge AS edge, hop.far AS far, min(step) AS step
RETURN step, far.name AS dataset, edge.job AS job,
       [path = (far)-[it:FEEDS]-() WHERE it = edge | path] + [path = (far)-[:SAME_AS]-() | path] AS graph
ORDER BY step, dataset
