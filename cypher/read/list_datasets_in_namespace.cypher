// As `list_datasets`, of one namespace.
MATCH (n:Dataset)
WHERE n.sortKey >= $afterKey AND n.sortKey >= $lowest AND n.sortKey <= $highest
  AND CASE WHEN n.namespace = $namespace
            AND (n.firstSeen < $until OR n.lineageGroup IS NOT NULL)
            AND (n.sortKey <> $afterKey OR n.namespace > $afterNamespace
                 OR (n.namespace = $afterNamespace AND coalesce(n.fullName, n.name) > $afterName))
           THEN true ELSE false END
  AND CASE WHEN n.lineageGroup IS NULL THEN true ELSE NOT n.lineageGroup IN $groups OR n.lineageId IN $listed END
  AND all(word IN $words WHERE (toLower(n.namespace) + ' ' + n.searchName) CONTAINS word)
RETURN n.lineageId, n.lineageGroup, n.namespace, coalesce(n.fullName, n.name) AS name
ORDER BY n.sortKey, n.namespace, name LIMIT $first
