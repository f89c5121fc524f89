// The fields that carry a tag at an instant.
MATCH (tag:Tag {lineageId: $tag})
MATCH (field:Field)-[held:TAGGED]->(tag)
WHERE held.validFrom < $until AND held.validTo > $since
RETURN field.datasetId, field.name
