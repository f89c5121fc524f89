"""The worker that answers the queries and exports which proved large."""

import os
from collections.abc import Iterator
from typing import Any

from graph_lineage.api.dispatch import Large
from graph_lineage.api.graphql.context import TICKET, Context
from graph_lineage.graph.reader import CACHE_BYTES, Reader, ReadSession
from graph_lineage.server.checking import Checker
from graph_lineage.server.opening import naming_of, open_engine
from graph_lineage.settings import Settings
from graph_lineage.workers.main_loop import serve

_NICENESS = 10


class QueryWorker:
    cache_bytes = CACHE_BYTES

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.naming = naming_of(settings)
        self.checker = Checker(settings, self.naming)
        self._engine = open_engine(settings)
        self.reader = Reader(self._engine, self.cache_bytes)
        self._pieces: Iterator[object] = iter(())

    def session_now(self, timeout: float | None, *, stale: bool, light: bool = False) -> ReadSession:
        session = self.reader.session(timeout)
        session.stale = stale
        return session

    def answer(self, large: Large) -> Any:
        self._pieces = iter(())
        self._engine.adopt(large.bookmarks)
        request = large.request | {TICKET: large.ticket}
        return large.work(Context(self, request, no_timeout=large.no_timeout))

    def begin(self, large: Large) -> None:
        self._pieces = self.answer(large)

    def next_piece(self) -> object:
        """None after the last."""
        return next(self._pieces, None)


def lower_priority() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


if __name__ == "__main__":
    lower_priority()
    serve(QueryWorker)
