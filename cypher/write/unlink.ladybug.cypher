// A relationship's type is called its label.
UNWIND $rows AS row
MATCH (n:Dataset|Job)-[link:HAS_FACET|OWNED_BY|CHILD_OF|HAS_INPUT|HAS_OUTPUT]->(other:Facet|Owner|Job|Dataset)
WHERE n.lineageId = row.id AND label(link) = row.type AND coalesce(link.name, '') = row.name
  AND (row.other = '' OR other.lineageId = row.other)
DELETE link
