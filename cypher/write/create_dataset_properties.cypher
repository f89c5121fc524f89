// An interval in which a dataset has one version of a facet whose history is kept.
UNWIND $rows AS row
MATCH (source:Dataset {lineageId: row.source})
MATCH (target:Property {lineageId: row.target})
CREATE (source)-[:HAS_PROPERTY {
  json: row.json,
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
