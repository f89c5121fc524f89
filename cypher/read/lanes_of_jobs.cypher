// The lanes that hold a mapping which a job declared, at some time in a span.
UNWIND $rows AS row
MATCH (job:Job {lineageId: row.owner})
MATCH (job)-[:DECLARES]->(:Mapping)-[held:IN_FORCE]->(:Dataset)
WHERE held.validTo >= datetime(row.since) AND held.validFrom <= datetime(row.until)
RETURN row.id, held.lineageTimeline, toString(held.validFrom), toString(held.validTo)
