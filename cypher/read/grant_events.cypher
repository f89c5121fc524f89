// The events that bear on each dataset's grants.
UNWIND $ids AS id
MATCH (dataset:Dataset {lineageId: id})
MATCH (n:GrantEvent)-[:ABOUT]->(dataset)
RETURN id, toString(n.eventTime), n.roles, n.late, toString(n.receivedAt), n.sender, n.eventId
