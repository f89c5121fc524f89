// There are no subqueries, and no indexes to hint.
UNWIND $rows AS row
UNWIND row.facts AS fact
MATCH ()-[held:IN_FORCE|HAS_SCHEMA|HAS_STATE|TAGGED|HAS_PROPERTY|GRANTED|SEES|SAW]->()
WHERE held.lineageFact = fact AND held.lineageTimeline = row.timeline AND held.validFrom = datetime(row.since)
DELETE held
