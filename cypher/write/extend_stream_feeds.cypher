// A long stream has read one more dataset, which feeds its output in each interval that the others do.
UNWIND $rows AS row
MATCH (mapping:Mapping {lineageId: row.mapping})
MATCH (source:Dataset {lineageId: row.source})
MATCH (mapping)-[held:IN_FORCE]->(target:Dataset)
CREATE (source)-[:FEEDS {mapping: row.mapping, job: mapping.name, validFrom: held.validFrom, validTo: held.validTo,
                         current: held.validTo >= datetime('9999-12-31T23:59:59.999999Z')}]->(target)
