// Deletes part of what formats 1 and 2 wrote, and nothing else. Run until it counts none.
MATCH (n:Run|Field|Mapping|Dataset|Job|Source|Role|Schema|Tag|Property|State|Owner|Facet|GrantEvent
        |LineageClaims|LineagePage|LineageDocument|LineageChange|LineageCheckpoint|LineageInventory)
WHERE n.lineageId IS NOT NULL
WITH n LIMIT $first
DETACH DELETE n
RETURN count(*)
