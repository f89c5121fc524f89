// A run has failed, or now says something else.
// `= true` keeps Neo4j from starting at the index of all the mapping's runs.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (run)-[applied:APPLIED]->(:Mapping)
WHERE (applied.mapping = row.mapping) = true
DELETE applied
