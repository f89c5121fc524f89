// The key of every tag.
MATCH (tag:Tag)
WHERE tag.lineageId IS NOT NULL
RETURN tag.key
