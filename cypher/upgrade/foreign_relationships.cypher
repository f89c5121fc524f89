// Relationships that someone drew between a node of their own and one of this product's. No journal has them.
MATCH (other)
WHERE other.lineageId IS NULL
MATCH (other)-[link]-(n:Run|Field|Mapping|Dataset|Job|Source|Role|Schema|Tag|Property|State|Owner|Facet|GrantEvent|Assertion|RunTag)
WHERE n.lineageId IS NOT NULL
RETURN DISTINCT type(link) AS kind
ORDER BY kind LIMIT 5
