// The tags on each dataset and its fields at an instant, and whether a person put each there.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[held:TAGGED]->(tag:Tag)
WHERE held.validFrom < $until AND held.validTo > $since
RETURN id, tag.key AS key, held.value AS value, held.source AS source, '' AS field, false AS annotated
UNION ALL
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(owner:Field)-[held:TAGGED]->(tag:Tag)
WHERE held.validFrom < $until AND held.validTo > $since
RETURN id, tag.key AS key, held.value AS value, held.source AS source, owner.name AS field, held.annotated AS annotated
