// Every page of every timeline of these owners.
UNWIND $ids AS id
MATCH (page:LineagePage)
WHERE page.lineageId STARTS WITH id
RETURN page.timeline, page.since, page.until, page.state, page.entries
