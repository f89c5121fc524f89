// One range of ids, with every property. For `verify`.
MATCH (n:Dataset|Field|Job|Run|Mapping|Source|Role|Schema|Tag|Property|State|Owner|Facet|GrantEvent|Assertion|RunTag)
WHERE n.lineageId >= $low AND n.lineageId < $high
RETURN label(n), n.lineageId, n
