// The relationships that leave one range of ids for another node of this product's. For `verify`.
MATCH (n:Dataset|Field|Job|Run|Mapping|Source|Role|Schema|GrantEvent|Assertion)
WHERE $low <= n.lineageId < $high
MATCH (n)-[r]->(other)
WHERE other.lineageId IS NOT NULL
RETURN type(r), n.lineageId, other.lineageId, properties(r)
