// Lineage of a column: now, in a window, or at an instant
// :param {namespace: 'postgres://warehouse:5432', dataset: 'dwh.reports.board_kpis', field: 'net_revenue', depth: null, indirect: false, direction: 'BACKWARD', start: '2020-01-01', end: null, at: null}
MATCH (:Dataset {namespace: $namespace, name: toString($dataset)})-[:SAME_AS]-*(named)
WITH DISTINCT named
MATCH (named)-[:HAS_FIELD]->(field:Field WHERE toLower(field.name) = toLower($field))
// Of columns that differ only in letter case, the one that was asked for.
WITH collect(field) AS alike
WITH [it IN alike WHERE it.name = $field OR none(other IN alike WHERE other.name = $field)] AS starts
UNWIND starts AS start
UNWIND CASE $direction WHEN 'BOTH' THEN [false, true] ELSE [$direction = 'FORWARD'] END AS forward
// First the edges that count, of all that were ever in reach: an EXISTS inside an expansion would stop it pruning.
MATCH (start)((here)-[e:FLOWS_TO|AFFECTS|RENAMED_TO|HAS_FIELD|ALIAS_OF|PART_OF]-()
  WHERE e:ALIAS_OF|PART_OF OR (here = startNode(e)) = forward)*(ever)
WITH DISTINCT starts, forward, ever, datetime(coalesce($start, '0001-01-01')) AS since, datetime(coalesce($end, '9999-12-31')) AS until
MATCH (ever)-[e:FLOWS_TO|AFFECTS|RENAMED_TO]-()
MATCH (write:Mapping {lineageId: e.mapping})
WHERE ever = CASE WHEN forward THEN startNode(e) ELSE endNode(e) END AND ($indirect OR coalesce(e.direct, true)) AND CASE
  WHEN coalesce($start, $end) IS NULL THEN e.validFrom <= datetime(coalesce($at, '9999-12-31')) < e.validTo
  WHEN write.defined THEN e.validFrom < until AND e.validTo > since AND e.validFrom < e.validTo
  ELSE EXISTS { (write)<-[run:APPLIED WHERE run.startTime < until AND (run.open OR run.endTime >= since)]-() } END
// A key of a whole write bears on each field that the write names.
WITH starts, forward, e, write, endNode(e) AS written
UNWIND CASE WHEN e:AFFECTS THEN [(written)-[:HAS_FIELD]->(it) WHERE toLower(it.name) IN write.fields | it] ELSE [written] END AS target
WITH starts, forward, e, CASE WHEN forward THEN startNode(e) ELSE target END AS own, CASE WHEN forward THEN target ELSE startNode(e) END AS other
// An edge leads on from its field under any name, from the structs that hold it and from its parts, but not from a sibling.
MATCH (own)-[:ALIAS_OF|PART_OF]-*(near)
WITH DISTINCT starts, forward, e, other, near, toLower(own.name) AS ownName, toLower(near.name) AS nearName
WHERE nearName = ownName OR any(mark IN ['.', '['] WHERE nearName STARTS WITH ownName + mark OR ownName STARTS WITH nearName + mark)
// A struct that is copied whole carries each part to the part of the same name.
WITH starts, forward, e, other, near, CASE WHEN NOT e:AFFECTS AND size(nearName) > size(ownName) AND NOT coalesce(e.masking, false)
  AND (coalesce(e.kinds, []) = [] OR 'IDENTITY' IN e.kinds AND NOT 'TRANSFORMATION' IN e.kinds AND NOT 'AGGREGATION' IN e.kinds)
  THEN toLower(other.name) + substring(nearName, size(ownName)) END AS partName
MATCH (other)-[:ALIAS_OF|PART_OF]-*(part)
WITH DISTINCT starts, forward, e, other, near, partName, part
WITH starts, forward, e, other, near, coalesce(head(collect(CASE WHEN toLower(part.name) = partName THEN part END)), other) AS far
WITH starts, forward, collect({near: near, far: far, edge: e}) AS hops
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
MATCH (owner:Dataset)-[:HAS_FIELD]->(far)
WITH step, owner, far, edge, startNode(edge) AS source, endNode(edge) AS target
RETURN step, owner.name AS dataset, far.name AS field, edge.kinds AS kinds, edge.job AS job,
       [path = (source)-[it]->(target) WHERE it = edge | path] + [path = (far)-[:HAS_FIELD|ALIAS_OF|PART_OF]-() | path]
       + [path = (target:Field)<-[:HAS_FIELD]-() | path] + [path = (source)<-[:HAS_FIELD]-() | path] + [path = (owner)-[:SAME_AS]-() | path] AS graph
ORDER BY step, dataset, field
