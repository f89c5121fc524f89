// Every journal that has written to the graph, in any format, and how much of it the graph holds.
MATCH (checkpoint:LineageCheckpoint)
RETURN checkpoint.lineageId, checkpoint.position, checkpoint.digest
