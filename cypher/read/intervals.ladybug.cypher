// There are no subqueries, and a relationship's type is called its label.
UNWIND $rows AS row
MATCH (source)-[held:IN_FORCE|HAS_SCHEMA|HAS_STATE|TAGGED|HAS_PROPERTY|GRANTED|SEES|SAW]->(target)
WHERE held.lineageTimeline = row.timeline AND held.validTo >= datetime(row.since) AND held.validFrom <= datetime(row.until)
RETURN held.lineageTimeline, held.lineageFact, toString(held.validFrom), toString(held.validTo),
       label(held), source.lineageId, target.lineageId, held.part
