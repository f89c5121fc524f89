// Everything in the embedded graph is this product's.
MATCH (n:Dataset|Field|Job|Run|Mapping|Source|Role|Schema|Tag|Property|State|Owner|Facet|GrantEvent|Assertion|RunTag|LineageClaims|LineagePage|LineageDocument|LineageCheckpoint)
DETACH DELETE n
RETURN 0 LIMIT 1
