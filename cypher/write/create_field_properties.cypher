// An interval in which a field has a property that a person noted.
UNWIND $rows AS row
MATCH (source:Field {lineageId: row.source})
MATCH (target:Property {lineageId: row.target})
CREATE (source)-[:HAS_PROPERTY {
  json: row.json, searchText: row.searchText,
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
