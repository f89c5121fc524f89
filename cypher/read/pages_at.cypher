// The page of each timeline that holds an instant.
UNWIND $rows AS row
MATCH (page:LineagePage)
WHERE page.timeline = row.timeline AND page.until > row.instant AND page.since <= row.instant
RETURN page.timeline, page.since, page.until, page.state, page.entries
