// Deletes part of what format 1 wrote, and nothing else. Run until it counts none.
MATCH (n:Run|Field|Mapping|Dataset|Job|Source|Role|LineageDocument|LineageChange|LineageCheckpoint|LineageInventory)
WHERE n.lineageId IS NOT NULL
WITH n LIMIT $first
DETACH DELETE n
RETURN count(*)
