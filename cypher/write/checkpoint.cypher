// Ends a write: how much of one journal the graph holds, and a new token, by which caches know that it has changed.
MATCH (meta:LineageMeta {lineageId: 'graph'})
SET meta.token = $token
MERGE (checkpoint:LineageCheckpoint {lineageId: $journal})
SET checkpoint.position = $position, checkpoint.digest = $digest
