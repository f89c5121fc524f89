// Lineage of a dataset: now, in a window, or at an instant
// :param {namespace: 'postgres://warehouse:5432', dataset: 'dwh.reports.board_kpis', depth: null, direction: 'BACKWARD', start: null, end: null, at: null}
MATCH (start:Dataset {namespace: $namespace, name: $dataset})
// The mappings that count. Times are stored as microseconds, and `inForce` lists since, until, since, ...
WITH *, [each IN [$start, $end, $at] | datetime(each).epochSeconds * 1000000 + datetime(each).microsecond] AS times
WITH *, coalesce(times[2], times[0], -9e18) AS since, coalesce(times[2] + 1, times[1], 9e18) AS until
WITH *, CASE WHEN coalesce($start, $end, $at) IS NOT NULL THEN COLLECT {
  MATCH (stated:Mapping)-[:WRITES]->(output:Dataset)
  WHERE EXISTS { (output)<-[:FEEDS {mapping: stated.lineageId}]-() }
  OPTIONAL MATCH (stated)<-[run:APPLIED]-()
  WHERE CASE WHEN $at IS NULL THEN run.startedAt < until AND (run.open OR run.endedAt >= since) ELSE run.statedAt < until END
  WITH stated, output, max(CASE WHEN run.endedAt < until THEN run.endedAt ELSE run.statedAt END) AS ran
  WHERE ran IS NOT NULL OR any(n IN range(0, size(coalesce(stated.inForce, [])) - 1, 2)
                               WHERE stated.inForce[n] < until AND coalesce(stated.inForce[n + 1], 9e18) > since)
  WITH * ORDER BY ran DESC
  WITH output, stated.job AS writer, stated.defined AS defined, collect(stated.lineageId) AS newestFirst
  UNWIND CASE WHEN $at IS NULL THEN newestFirst ELSE newestFirst[..1] END AS id
  RETURN id
} END AS counted
UNWIND CASE $direction WHEN 'BOTH' THEN [false, true] ELSE [$direction = 'FORWARD'] END AS forward
// Breadth first, with a list of the datasets seen, so that cycles end and diamonds do not multiply.
UNWIND reduce(walk = {frontier: [start], seen: [start], steps: []}, hop IN range(1, coalesce($depth, 1000)) |
  CASE WHEN walk.frontier = [] THEN walk ELSE head([steps IN [COLLECT {
    UNWIND walk.frontier AS near
    MATCH (near)-[:SAME_AS*0..]-(here:Dataset)-[edge:FEEDS]-(far:Dataset)
    WHERE here = CASE WHEN forward THEN startNode(edge) ELSE endNode(edge) END
      AND coalesce(edge.mapping IN counted, edge.current)
    RETURN DISTINCT {hop: hop, edge: edge, far: far}
  }] | {
    frontier: COLLECT { UNWIND steps AS each WITH DISTINCT each.far AS far WHERE NOT far IN walk.seen RETURN far },
    seen: walk.seen + [each IN steps | each.far],
    steps: walk.steps + steps
  }]) END
).steps AS step
WITH step.hop AS hop, step.edge AS edge, step.far AS far
MATCH (mapping:Mapping {lineageId: edge.mapping})
RETURN hop, far.name AS dataset, mapping.name AS job,
       [startNode(edge), edge, endNode(edge)] + [(far)-[same:SAME_AS]-(alias) | [same, alias]] AS graph
ORDER BY hop, dataset
