// Deletes part of what formats 1 to 3 wrote, and nothing else. Run until it counts none.
MATCH (n:Run|Field|Mapping|Dataset|Job|Source|Role|Schema|Tag|Property|State|Owner|Facet|GrantEvent|Assertion|RunTag
        |LineageClaims|LineagePage|LineageDocument|LineageChange|LineageCheckpoint|LineageInventory)
WHERE n.lineageId IS NOT NULL
WITH n LIMIT $first
DETACH DELETE n
RETURN count(*)
