// How many datasets have a matching name that was known by then, and the groups whose matching names all came later.
MATCH (n:Dataset)
WHERE n.sortKey STARTS WITH $prefix AND ($namespace = '' OR n.namespace = $namespace)
  AND ($anyName OR all(word IN $words WHERE (toLower(n.namespace) + ' ' + n.searchName) CONTAINS word))
WITH n.lineageGroup AS aliases, count(CASE WHEN n.firstSeen < $until THEN 1 END) AS known
RETURN sum(CASE WHEN aliases IS NULL OR known = 0 THEN known ELSE 1 END), collect(CASE WHEN known = 0 THEN aliases END)
