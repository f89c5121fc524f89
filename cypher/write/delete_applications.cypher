// A run has failed, or now says something else.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (run)-[applied:APPLIED]->(:Mapping)
WHERE (applied.mapping = row.mapping) = true
DELETE applied
