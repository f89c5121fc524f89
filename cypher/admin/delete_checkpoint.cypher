// Forgets a journal whose events have all been moved into another.
MATCH (checkpoint:LineageCheckpoint {lineageId: $journal})
DELETE checkpoint
