// New pages of timelines.
UNWIND $rows AS row
CREATE (:LineagePage {lineageId: row.id, timeline: row.timeline, since: row.since, until: row.until, state: row.state,
                      entries: row.entries, changes: row.changes})
