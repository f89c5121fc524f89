// What a role can read now: VISIBLE, MASKED or PARTIAL.
UNWIND $rows AS row
MATCH (source:Role {lineageId: row.source})
MATCH (target:Field {lineageId: row.target})
CREATE (source)-[:SEES {
  visibility: row.visibility,
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
