// A page of datasets, by namespace and name. An empty filter matches all.
MATCH (n:Dataset)
WHERE n.lineageId IS NOT NULL AND ($namespace = '' OR n.namespace = $namespace)
WITH n, coalesce(n.fullName, n.name) AS name
WHERE ($name = '' OR name = $name)
  AND (n.namespace > $afterNamespace OR (n.namespace = $afterNamespace AND name > $afterName))
RETURN n.lineageId, n.namespace, name
ORDER BY n.namespace, name LIMIT $first
