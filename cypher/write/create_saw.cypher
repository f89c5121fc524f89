// What a role could read in an interval that has ended.
UNWIND $rows AS row
MATCH (source:Role {lineageId: row.source})
MATCH (target:Field {lineageId: row.target})
CREATE (source)-[:SAW {
  visibility: row.visibility,
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
