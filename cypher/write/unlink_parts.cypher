// Nested fields that have turned out to have a nearer parent, or none.
UNWIND $rows AS row
MATCH (field:Field {lineageId: row.id})
MATCH (field)-[link:PART_OF]->(:Field)
DELETE link
