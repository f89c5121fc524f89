// An interval in which a field has a tag.
UNWIND $rows AS row
MATCH (source:Field {lineageId: row.source})
MATCH (target:Tag {lineageId: row.target})
CREATE (source)-[:TAGGED {
  value: row.value, source: row.tagSource, annotated: row.annotated, searchTag: row.searchTag, searchText: row.searchText,
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
