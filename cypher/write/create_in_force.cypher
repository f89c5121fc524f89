// An interval in which a mapping gives its output's field edges, or its dataset edges.
UNWIND $rows AS row
MATCH (mapping:Mapping {lineageId: row.source})
MATCH (output:Dataset {lineageId: mapping.outputId})
CREATE (mapping)-[:IN_FORCE {
  part: row.part, lineageGroup: row.aliasGroup,
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(output)
