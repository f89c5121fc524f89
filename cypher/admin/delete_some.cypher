// Deletes part of what this product wrote, and nothing else. Run until it counts none.
MATCH (n:Dataset|Field|Job|Run|Mapping|Source|Role|Schema|Tag|Property|State|Owner|Facet|GrantEvent|Assertion|RunTag|LineageClaims|LineagePage|LineageDocument|LineageCheckpoint)
WHERE n.lineageId IS NOT NULL
WITH n LIMIT $first
DETACH DELETE n
RETURN count(*)
