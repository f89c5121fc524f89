// The pages of a timeline in which its state changes. Only they have `changes`, which is the timeline's id.
MATCH (page:LineagePage {changes: $timeline})
RETURN page.since, page.until, page.state, page.entries
