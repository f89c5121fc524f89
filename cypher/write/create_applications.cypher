// All that a repeated run adds to lineage. The times are copied here so that one index seek can search them.
UNWIND $rows AS row
MATCH (run:Run {lineageId: row.id})
MATCH (mapping:Mapping {lineageId: row.mapping})
CREATE (run)-[:APPLIED {
  mapping: row.mapping, startedAt: row.startedAt, statedAt: row.statedAt, endedAt: row.endedAt, open: row.open,
  startTime: datetime(row.startTime), endTime: datetime(row.endTime), sqlFacet: row.sqlFacet
}]->(mapping)
