// One range of ids, with every property. For `verify`.
MATCH (n:Dataset|Field|Job|Run|Mapping|Source|Role|Schema|Tag|Property|State|Owner|Facet|GrantEvent|Assertion|RunTag)
WHERE $low <= n.lineageId < $high
RETURN head([label IN ['Dataset', 'Field', 'Job', 'Run', 'Mapping', 'Source', 'Role',
                       'Schema', 'Tag', 'Property', 'State', 'Owner', 'Facet', 'GrantEvent', 'Assertion', 'RunTag']
             WHERE label IN labels(n)]),
       n.lineageId, properties(n)
