// Pages of timelines that have changed. A page is known by its end, so a split moves only its start.
UNWIND $rows AS row
MATCH (page:LineagePage {lineageId: row.id})
SET page.since = row.since, page.state = row.state, page.entries = row.entries, page.changes = row.changes
