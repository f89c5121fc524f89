// An interval in which a dataset has a tag.
UNWIND $rows AS row
MATCH (source:Dataset {lineageId: row.source})
MATCH (target:Tag {lineageId: row.target})
CREATE (source)-[:TAGGED {
  value: row.value, source: row.tagSource, searchTag: row.searchTag,
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
