// Ends an upgrade: every journal was replayed, or `rebuild` has given up waiting.
MATCH (note:LineageReplay|LineageInventory)
DELETE note
