// The last page of each of these timelines, which has the timeline's own id.
UNWIND $ids AS id
MATCH (page:LineagePage {lineageId: id})
RETURN page.timeline, page.since, page.until, page.state, page.entries
