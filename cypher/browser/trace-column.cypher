// Trace a column: where it comes from now
// :param {namespace: 'postgres://warehouse:5432', dataset: 'dwh.reports.board_kpis', field: 'net_revenue', depth: null, indirect: false}
MATCH (:Dataset {namespace: $namespace, name: toString($dataset)})-[:SAME_AS]-*(named)
WITH DISTINCT named
MATCH (named)-[:HAS_FIELD]->(start:Field WHERE toLower(start.name) = toLower($field))
// Against the arrows, and either way between a field's names and parts. HAS_FIELD leads to the keys of a whole write.
MATCH path = (start)((here)-[e:FLOWS_TO|AFFECTS|RENAMED_TO|HAS_FIELD|ALIAS_OF|PART_OF]-()
  WHERE e:ALIAS_OF|PART_OF
     OR here = endNode(e) AND coalesce(e.current, true) AND ($indirect OR coalesce(e.direct, true)))*(near)
WITH near, min(length(path)) + 1 AS step
MATCH link = (near)<-[edge:FLOWS_TO|AFFECTS|RENAMED_TO {current: true}]-(far:Field)<-[:HAS_FIELD]-(owner)
WHERE step <= coalesce($depth, step) AND ($indirect OR coalesce(edge.direct, true))
RETURN step, owner.name AS dataset, far.name AS field, edge.kinds AS kinds, edge.job AS job,
       [link] + [path = (near:Field)-[:HAS_FIELD|ALIAS_OF]-() | path] + [path = (owner)-[:SAME_AS]-() | path] AS graph
ORDER BY step, dataset, field
