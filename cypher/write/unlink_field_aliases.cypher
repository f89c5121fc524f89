// The fields of names that have joined another group.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (dataset)-[:HAS_FIELD]->(:Field)-[link:ALIAS_OF]->(:Field)
DELETE link
