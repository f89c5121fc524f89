// Run once for each row. The last report of one facet of one dataset.
MATCH (:Run)-[link:REPORTED]->(facet:Facet)
WHERE link.lineageSlot = $slot
RETURN link.lineageSlot, link.lineageStamp, facet.lineageId
ORDER BY link.lineageStamp DESC, facet.lineageId DESC LIMIT 1
