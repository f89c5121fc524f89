// The timelines of groups that have joined others.
UNWIND $ids AS id
MATCH (page:LineagePage)
WHERE page.lineageId STARTS WITH id
DELETE page
