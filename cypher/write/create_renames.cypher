// For each interval of a rename, an edge between the fields that both names have, where there is none yet.
UNWIND $rows AS row
MATCH (mapping:Mapping {lineageId: row.id})
MATCH (old:Dataset {lineageId: mapping.renamedFrom})
MATCH (mapping)-[held:IN_FORCE]->(:Dataset)-[:HAS_FIELD]->(target:Field)
WHERE held.part = 'fields'
MATCH (old)-[:HAS_FIELD]->(source:Field)
WHERE source.searchName = target.searchName
MERGE (source)-[edge:RENAMED_TO {mapping: row.id, validFrom: held.validFrom}]->(target)
SET edge.validTo = held.validTo, edge.current = held.validTo >= datetime('9999-12-31T23:59:59.999999Z')
