// The dataset names with a field that carries a tag at an instant, and the tag's values there.
MATCH (tag:Tag {lineageId: $tag})
MATCH (field:Field)-[held:TAGGED]->(tag)
WHERE held.validFrom < $until AND held.validTo > $since
MATCH (n:Dataset)-[:HAS_FIELD]->(field)
RETURN DISTINCT coalesce(held.value, ''), n.lineageId, n.lineageGroup, n.namespace, coalesce(n.fullName, n.name)
