// Jobs whose name holds every word: the whole name first, then its last part, then the start of a part.
MATCH (n:Job)
WHERE n.searchName CONTAINS $longest AND n.lineageId IS NOT NULL AND all(word IN $words WHERE n.searchName CONTAINS word)
RETURN n.lineageId, CASE WHEN n.searchName = $text THEN 0
                         WHEN n.searchName ENDS WITH $afterDot OR n.searchName ENDS WITH $afterSlash THEN 1
                         WHEN n.searchName STARTS WITH $text OR n.searchName CONTAINS $afterDot THEN 2
                         WHEN n.searchName CONTAINS $text THEN 3
                         ELSE 4 END AS place
ORDER BY place, size(n.name), n.name, n.namespace LIMIT $first
