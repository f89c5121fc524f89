// The intervals of those edges.
UNWIND $ids AS id
MATCH (mapping:Mapping {lineageId: id})
MATCH (mapping)-[held:IN_FORCE]->(:Dataset)
WHERE held.part = 'fields'
DELETE held
