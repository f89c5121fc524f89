// The journals that an upgrade has to replay, and whether each has been.
MATCH (replay:LineageReplay)
OPTIONAL MATCH (checkpoint:LineageCheckpoint {lineageId: replay.lineageId})
RETURN replay.lineageId, coalesce(checkpoint.position, 0) >= replay.position
