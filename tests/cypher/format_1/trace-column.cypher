// Trace a column: where it comes from now
// :param {namespace: 'postgres://warehouse:5432', dataset: 'dwh.reports.board_kpis', field: 'net_revenue', depth: null, indirect: true}
MATCH (:Dataset {namespace: $namespace, name: $dataset})-[:SAME_AS*0..]-(:Dataset)-[:HAS_FIELD]->(start:Field)
WHERE toLower(start.name) = toLower($field)
WITH collect(DISTINCT start) AS starts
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
    MATCH (here)<-[edge:FLOWS_TO|AFFECTS {current: true}]-(far:Field)
    MATCH (write:Mapping {lineageId: edge.mapping})
    WHERE ($indirect OR edge.direct) AND (here:Field OR toLower(named.name) IN write.fields)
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
