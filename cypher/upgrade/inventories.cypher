// The pages in which the servers of a fleet have listed what their journals can replay.
MATCH (page:LineageInventory)
RETURN page.lineageId, page.journal, page.digest
