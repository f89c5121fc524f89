// Notes how much of each journal the graph held, which it must hold again before its answers are complete.
MATCH (checkpoint:LineageCheckpoint)
CREATE (:LineageReplay {lineageId: checkpoint.lineageId, position: checkpoint.position})
