// An interval in which a role has one grant.
UNWIND $rows AS row
MATCH (source:Role {lineageId: row.source})
MATCH (target:Dataset {lineageId: row.target})
CREATE (source)-[:GRANTED {
  capabilities: row.capabilities, rowFiltered: row.rowFiltered, visible: row.visible, masked: row.masked,
  hidden: row.hidden, since: row.since, until: CASE WHEN NOT row.current THEN row.until END, current: row.current,
  validFrom: datetime(row.validFrom), validTo: datetime(row.validTo), lineageTimeline: row.timeline, lineageFact: row.fact
}]->(target)
