// A page of jobs, by namespace and name, read in the order of the index on `sortKey`.
// Only the index compares keys: a filter in Neo4j puts characters past U+FFFF in another order than ORDER BY does.
MATCH (n:Job)
WHERE n.sortKey >= $afterKey
  AND CASE WHEN n.firstSeen < $until
            AND (n.sortKey <> $afterKey OR n.namespace > $afterNamespace
                 OR (n.namespace = $afterNamespace AND coalesce(n.fullName, n.name) > $afterName))
           THEN true ELSE false END
  AND all(word IN $words WHERE (toLower(n.namespace) + ' ' + n.searchName) CONTAINS word)
RETURN n.lineageId, n.namespace, coalesce(n.fullName, n.name) AS name
ORDER BY n.sortKey, n.namespace, name LIMIT $first
