// The keys on one page of an inventory.
MATCH (page:LineageInventory {lineageId: $id})
RETURN page.keys
