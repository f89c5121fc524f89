// A page of datasets, by namespace and name, read in the order of the index on `sortKey`.
// Of the names in `$groups`, only the `$listed` ones come.
// Only the index compares keys: a filter in Neo4j puts characters past U+FFFF in another order than ORDER BY does.
MATCH (n:Dataset)
WHERE n.sortKey >= $afterKey
  AND CASE WHEN (n.firstSeen < $until OR n.lineageGroup IS NOT NULL)
            AND (n.sortKey <> $afterKey OR n.namespace > $afterNamespace
                 OR (n.namespace = $afterNamespace AND coalesce(n.fullName, n.name) > $afterName))
           THEN true ELSE false END
  AND CASE WHEN n.lineageGroup IS NULL THEN true ELSE NOT n.lineageGroup IN $groups OR n.lineageId IN $listed END
  AND all(word IN $words WHERE (toLower(n.namespace) + ' ' + n.searchName) CONTAINS word)
RETURN n.lineageId, n.lineageGroup, n.namespace, coalesce(n.fullName, n.name) AS name
ORDER BY n.sortKey, n.namespace, name LIMIT $first
