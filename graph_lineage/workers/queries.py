"""The child that answers the GraphQL queries which proved large."""

import os
from typing import Any

from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.requests import answer_request
from graph_lineage.children.serving import serve
from graph_lineage.graph.reader import Reader, Snapshot
from graph_lineage.openlineage.naming import Naming
from graph_lineage.service import open_engine
from graph_lineage.settings import Settings

_NICENESS = 10


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.naming = Naming(settings.namespace_map)
        self._reader = Reader(open_engine(settings), settings.role_prefix)
        self._seconds, self._stale = 0.0, False

    def snapshot(self, *, light: bool = False) -> Snapshot:
        snapshot = self._reader.snapshot(self._seconds)
        snapshot.stale = self._stale
        return snapshot

    def answer(self, body: bytes, request: dict[str, Any], seconds: float, stale: bool) -> tuple[int, bytes]:
        """The server has already waited for the events before this query, and knows whether they came."""
        self._seconds, self._stale = seconds, stale
        return answer_request(body, Context(self, request))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    serve(_Worker)
