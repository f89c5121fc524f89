"""What one request works with."""

from collections.abc import Mapping
from typing import Any, Protocol

import strawberry

from graph_lineage.graph.reader import Snapshot
from graph_lineage.openlineage.naming import Naming
from graph_lineage.service import Service
from graph_lineage.settings import Settings


class Answering(Protocol):
    """What a query needs of a server, unless it asks for the status or changes something."""

    settings: Settings
    naming: Naming

    def snapshot(self, *, unhurried: bool = False, light: bool = False) -> Snapshot: ...


class Context:
    def __init__(
        self, service: Answering, request: Mapping[str, Any], *, light: bool = False, unhurried: bool = False
    ) -> None:
        self.service = service
        self.request = request
        """The ASGI scope."""
        self.light = light
        """Whether to give up with `TooHeavy`, for another process to answer, should it prove large."""
        self._unhurried = unhurried
        self._snapshot: Snapshot | None = None

    @property
    def server(self) -> Service:
        assert isinstance(self.service, Service)
        return self.service

    @property
    def snapshot(self) -> Snapshot:
        """Taken on first use, so that `status` answers while the graph is away or behind."""
        if self._snapshot is None:
            self._snapshot = self.service.snapshot(unhurried=self._unhurried, light=self.light)
        return self._snapshot

    @property
    def stale(self) -> bool:
        return self._snapshot is not None and self._snapshot.stale

    def check_time(self) -> None:
        if self._snapshot is not None:
            self._snapshot.time_left()

    def refresh(self) -> None:
        """After a mutation, so that what follows sees it."""
        self._snapshot = None


@strawberry.type
class Root:
    """The base of every part of Query and Mutation."""

    context: strawberry.Private[Context]
