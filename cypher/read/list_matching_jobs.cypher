// The jobs with all these words in their namespace and name.
MATCH (n:Job)
WHERE n.lineageId IS NOT NULL AND all(word IN $words WHERE (toLower(n.namespace) + ' ' + n.searchName) CONTAINS word)
RETURN n.lineageId
