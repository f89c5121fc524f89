// An interval in which a source is attached.
UNWIND $rows AS row
MATCH (source:Source {lineageId: row.source})
MATCH (target:State {lineageId: row.target})
CREATE (source)-[:HAS_STATE {
  uri: row.uri, kind: row.kind,
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
