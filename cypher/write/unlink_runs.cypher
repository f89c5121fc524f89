// A run's facet that a later event has replaced or, by an empty name, its parent.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (run)-[link:HAS_FACET|CHILD_OF]->(other:Facet|Run)
WHERE coalesce(link.name, '') = row.name AND (link.name IS NULL) = (row.type = 'CHILD_OF')
DELETE link
