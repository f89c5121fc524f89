// An inventory that is unfinished, or that its journal has outgrown.
MATCH (page:LineageInventory {journal: $journal})
DELETE page
