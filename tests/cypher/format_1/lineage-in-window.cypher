// Lineage of a column in a window, or at an instant
// :param {namespace: 'postgres://warehouse:5432', dataset: 'dwh.reports.board_kpis', field: 'net_revenue', depth: null, indirect: true, direction: 'BACKWARD', start: '2020-01-01', end: null, at: null}
MATCH (:Dataset {namespace: $namespace, name: $dataset})-[:SAME_AS*0..]-(:Dataset)-[:HAS_FIELD]->(start:Field)
WHERE toLower(start.name) = toLower($field)
WITH collect(DISTINCT start) AS starts
// The mappings that count. Times are stored as microseconds, and `inForce` lists since, until, since, ...
WITH *, [each IN [$start, $end, $at] | datetime(each).epochSeconds * 1000000 + datetime(each).microsecond] AS times
WITH *, coalesce(times[2], times[0], -9e18) AS since, coalesce(times[2] + 1, times[1], 9e18) AS until
WITH *, CASE WHEN coalesce($start, $end, $at) IS NOT NULL THEN COLLECT {
  MATCH (stated:Mapping)-[:WRITES]->(output:Dataset)
  WHERE stated.statesFields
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
// Breadth first, with a list of the fields seen, so that cycles end and diamonds do not multiply.
UNWIND reduce(walk = {frontier: starts, seen: starts, steps: []}, hop IN range(1, coalesce($depth, 1000)) |
  CASE WHEN walk.frontier = [] THEN walk ELSE head([steps IN [COLLECT {
    // The same field under the dataset's other names, and the fields that hold it or that it holds.
    UNWIND walk.frontier AS near
    MATCH (near)<-[:HAS_FIELD]-(:Dataset)-[:SAME_AS*0..]-(owner:Dataset)
    MATCH (owner)-[:HAS_FIELD]->(named:Field)
    WITH *, replace(toLower(near.name), '[', '.') + '.' AS nearPath, replace(toLower(named.name), '[', '.') + '.' AS path
    WHERE nearPath STARTS WITH path OR path STARTS WITH nearPath
    // AFFECTS stands for an edge into each field that its mapping writes.
    UNWIND [named, owner] AS here
    MATCH (here)-[edge:FLOWS_TO|AFFECTS]-(there)
    MATCH (write:Mapping {lineageId: edge.mapping})
    WHERE here = CASE WHEN forward THEN startNode(edge) ELSE endNode(edge) END
      AND coalesce(edge.mapping IN counted, edge.current)
      AND ($indirect OR edge.direct) AND (here:Field OR toLower(named.name) IN write.fields)
    MATCH (there)-[:HAS_FIELD*0..1]->(far:Field)
    WHERE far = there OR toLower(far.name) IN write.fields
    // A struct that is carried whole leads from child to child.
    WITH *, CASE WHEN edge.direct AND size(nearPath) > size(path) THEN far END AS struct
    OPTIONAL MATCH (struct)<-[:HAS_FIELD]-()-[:HAS_FIELD]->(child)
    WHERE child.name = far.name + substring(near.name, size(named.name))
    RETURN DISTINCT {hop: hop, named: named, edge: edge, far: coalesce(child, far)}
  }] | {
    frontier: COLLECT { UNWIND steps AS each WITH DISTINCT each.far AS far WHERE NOT far IN walk.seen RETURN far },
    seen: walk.seen + [each IN steps | each.far],
    steps: walk.steps + steps
  }]) END
).steps AS step
WITH step.hop AS hop, step.named AS named, step.edge AS edge, step.far AS far
MATCH farther = (dataset:Dataset)-[:HAS_FIELD]->(far)
MATCH nearer = (:Dataset)-[:HAS_FIELD]->(named)
MATCH (mapping:Mapping {lineageId: edge.mapping})
RETURN hop, dataset.name AS dataset, far.name AS field, edge.direct AS direct, mapping.name AS job,
       [nearer, farther, startNode(edge), edge, endNode(edge)] + [(dataset)-[same:SAME_AS]-(alias) | [same, alias]] AS graph
ORDER BY hop, dataset, field
