// How many datasets have a matching name that was known by then, and one name of each other that has several.
MATCH (n:Dataset)
WHERE n.lineageId IS NOT NULL AND ($namespace = '' OR n.namespace = $namespace)
  AND (n.firstSeen < $until OR n.lineageGroup IS NOT NULL)
  AND all(word IN $words WHERE (toLower(n.namespace) + ' ' + n.searchName) CONTAINS word)
WITH coalesce(n.lineageGroup, n.lineageId) AS dataset, min(n.firstSeen) AS firstSeen, min(n.lineageId) AS id
WITH firstSeen < $until AS known, id
RETURN known, count(*), collect(CASE WHEN NOT known THEN id END)
