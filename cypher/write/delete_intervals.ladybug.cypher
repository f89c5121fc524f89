// Relationships have no lasting id, so they are found by what they say.
UNWIND $rows AS row
MATCH ()-[held:IN_FORCE|HAS_SCHEMA|HAS_STATE|TAGGED|HAS_PROPERTY|GRANTED|SEES|SAW]->()
WHERE held.lineageFact = row.fact AND held.lineageTimeline = row.timeline AND held.validFrom = datetime(row.validFrom)
DELETE held
