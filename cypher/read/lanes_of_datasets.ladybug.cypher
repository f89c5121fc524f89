// The lanes that hold a mapping in a group of names at some time in a span.
UNWIND $rows AS row
MATCH (:Mapping)-[held:IN_FORCE]->(:Dataset)
WHERE held.lineageGroup = row.owner AND held.validTo >= datetime(row.since) AND held.validFrom <= datetime(row.until)
RETURN row.id, held.lineageTimeline, toString(held.validFrom), toString(held.validTo)
