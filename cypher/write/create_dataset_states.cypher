// An interval in which a dataset is dropped, or governed.
UNWIND $rows AS row
MATCH (source:Dataset {lineageId: row.source})
MATCH (target:State {lineageId: row.target})
CREATE (source)-[:HAS_STATE {
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
