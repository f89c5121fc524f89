// How many jobs `list_jobs` has on all its pages.
MATCH (n:Job)
WHERE n.lineageId IS NOT NULL AND ($namespace = '' OR n.namespace = $namespace) AND n.firstSeen < $until
  AND all(word IN $words WHERE (toLower(n.namespace) + ' ' + n.searchName) CONTAINS word)
RETURN count(*)
