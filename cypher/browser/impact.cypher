// Impact: what depends on a column now
// :param {namespace: 'postgres://shop-db:5432', dataset: 'shop.public.customers', field: 'email', depth: null, indirect: true}
MATCH (:Dataset {namespace: $namespace, name: toString($dataset)})-[:SAME_AS]-*(named)
WITH DISTINCT named
MATCH (named)-[:HAS_FIELD]->(start:Field WHERE toLower(start.name) = toLower($field))
// With the arrows, and either way between a field's names and parts. A key of a whole write AFFECTS every field: `*`.
MATCH path = (start)((here)-[e:FLOWS_TO|AFFECTS|RENAMED_TO|HAS_FIELD|ALIAS_OF|PART_OF]-()
  WHERE e:ALIAS_OF|PART_OF
     OR here = startNode(e) AND coalesce(e.current, true) AND ($indirect OR coalesce(e.direct, true)))*(near)
WITH near, min(length(path)) + 1 AS step
MATCH link = (near)-[edge:FLOWS_TO|AFFECTS|RENAMED_TO {current: true}]->(far)<-[:HAS_FIELD]-{0,1}(owner:Dataset)
WHERE step <= coalesce($depth, step) AND ($indirect OR coalesce(edge.direct, true))
RETURN step, owner.name AS dataset, CASE WHEN far:Field THEN far.name ELSE '*' END AS field,
       edge.kinds AS kinds, edge.job AS job,
       [link] + [path = (near:Field)-[:HAS_FIELD|ALIAS_OF]-() | path] + [path = (owner)-[:SAME_AS]-() | path] AS graph
ORDER BY step, dataset, field
