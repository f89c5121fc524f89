// The lanes that hold a mapping in a group of names at some time in a span. Without the hint, a plan made early would scan.
UNWIND $rows AS row
WITH row.id AS id, row.owner AS owner, datetime(row.since) AS since, datetime(row.until) AS until
MATCH ()-[held:IN_FORCE]->() USING INDEX SEEK held:IN_FORCE(lineageGroup, validTo, validFrom)
WHERE held.lineageGroup = owner AND held.validTo >= since AND held.validFrom <= until
RETURN id, held.lineageTimeline, toString(held.validFrom), toString(held.validTo)
