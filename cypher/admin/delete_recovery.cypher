// What outlasts the emptying for a retraction, but not a `rebuild`. The journals bring the retractions back.
MATCH (n:LineageRetraction|LineageRecovery)
DELETE n
