"""How an answer says that the graph was behind the journal."""

STALE_MESSAGE = "Some events acknowledged before this query are not in the graph yet."
STALE_HEADER = "X-Graph-Lineage-Stale"
