// The last page has the digest of the journal's checkpoint, and so completes the inventory.
CREATE (:LineageInventory {lineageId: $id, journal: $journal, keys: $keys, digest: $digest})
