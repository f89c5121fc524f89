"""Neo4j's bookmarks. A cluster's new leader may not have applied the last commits yet; given these, it waits."""

from collections.abc import Collection

import neo4j


class Bookmarks:
    """Those of this process's transactions, reads included, and those that it is told of."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """A database that was restored or replaced never reaches them."""
        self.manager = neo4j.GraphDatabase.bookmark_manager()
        self._adopted: Collection[str] = ()

    def held(self) -> frozenset[str]:
        return frozenset(self.manager.get_bookmarks())

    def adopt(self, bookmarks: Collection[str]) -> None:
        """From one other process, whose later bookmarks cover its earlier ones."""
        if bookmarks and bookmarks != self._adopted:
            self.manager.update_bookmarks(self._adopted, bookmarks)
            self._adopted = bookmarks
