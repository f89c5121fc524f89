// Dataset edges from all that a long stream has read.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.run})
MATCH (target:Dataset {lineageId: row.target})
MATCH (run)-[:READ_FROM]->(source:Dataset)
CREATE (source)-[:FEEDS {mapping: row.mapping, job: row.job, validFrom: datetime(row.validFrom),
                         validTo: datetime(row.validTo), current: row.current}]->(target)
