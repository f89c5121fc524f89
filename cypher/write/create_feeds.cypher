// Dataset edges, for one interval of their mapping.
UNWIND $rows AS row
MATCH (source:Dataset {lineageId: row.source})
MATCH (target:Dataset {lineageId: row.target})
CREATE (source)-[:FEEDS {mapping: row.mapping, job: row.job, validFrom: datetime(row.validFrom),
                         validTo: datetime(row.validTo), current: row.current}]->(target)
