// A page of jobs, by namespace and name. An empty namespace matches all.
MATCH (n:Job)
WHERE n.lineageId IS NOT NULL AND ($namespace = '' OR n.namespace = $namespace)
  AND all(word IN $words WHERE (toLower(n.namespace) + ' ' + n.searchName) CONTAINS word)
WITH n, coalesce(n.fullName, n.name) AS name
WHERE n.namespace > $afterNamespace OR (n.namespace = $afterNamespace AND name > $afterName)
RETURN n.lineageId, n.namespace, name
ORDER BY n.namespace, name LIMIT $first
