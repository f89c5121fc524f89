// An interval in which a dataset has a schema.
UNWIND $rows AS row
MATCH (source:Dataset {lineageId: row.source})
MATCH (target:Schema {lineageId: row.target})
CREATE (source)-[:HAS_SCHEMA {
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
