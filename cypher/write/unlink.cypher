// Links of datasets and jobs that a later event has replaced. An empty name or other end matches any.
UNWIND $rows AS row
MATCH (n:Dataset|Job {lineageId: row.id})
MATCH (n)-[link:HAS_FACET|OWNED_BY|CHILD_OF|HAS_INPUT|HAS_OUTPUT]->(other)
WHERE type(link) = row.type AND coalesce(link.name, '') = row.name AND (row.other = '' OR other.lineageId = row.other)
  AND other.lineageId IS NOT NULL
DELETE link
