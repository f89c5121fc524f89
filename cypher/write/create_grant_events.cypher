// Events that bear on a dataset's grants, with when each arrived and who sent it.
UNWIND $rows AS row
MATCH (dataset:Dataset {lineageId: row.dataset})
CREATE (:GrantEvent {
  lineageId: row.id, eventId: row.eventId, eventTime: datetime(row.eventTime), roles: row.roles,
  receivedAt: datetime(row.receivedAt), sender: row.sender, late: row.late
})-[:ABOUT]->(dataset)
