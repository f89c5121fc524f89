"""What one request works with."""

from collections.abc import Mapping
from typing import Any, Protocol

import strawberry

from graph_lineage.api.auth.caller import key_name
from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timed_reads import TooHeavy
from graph_lineage.model.errors import TimedOut, TooLarge, Unavailable
from graph_lineage.openlineage.naming import Naming
from graph_lineage.server.service import Service
from graph_lineage.settings import Settings

MOST_VALUES = 10_000_000


class TooManyValues(TooLarge):
    pass


FATAL_ERRORS = (TimedOut, Unavailable, TooManyValues, TooHeavy)
"""Those of the request as a whole, not of the field that happened to meet them."""


class Answering(Protocol):
    """What a query needs of a server, unless it asks for the status or changes something."""

    settings: Settings
    naming: Naming

    def session(self, *, no_timeout: bool = False, light: bool = False) -> ReadSession: ...


class Context:
    def __init__(
        self, service: Answering, request: Mapping[str, Any], *, light: bool = False, no_timeout: bool = False
    ) -> None:
        self.service = service
        self.request = request
        """The ASGI scope."""
        self.light = light
        """Whether to give up with `TooHeavy`, for another process to answer, should it prove large."""
        self.values = 0
        """How many the answer holds so far."""
        self._no_timeout = no_timeout
        self._session: ReadSession | None = None

    @property
    def server(self) -> Service:
        assert isinstance(self.service, Service)
        return self.service

    @property
    def session(self) -> ReadSession:
        """Taken on first use, so that `status` answers while the graph is away or behind."""
        if self._session is None:
            self._session = self.service.session(no_timeout=self._no_timeout, light=self.light)
        return self._session

    @property
    def stale(self) -> bool:
        return self._session is not None and self._session.stale

    def store(self, event: Mapping[str, Any]) -> None:
        """Journals a mutation's event, in the name of the request's key."""
        self.server.ingest([event], key_name(self.request))

    def check_time(self) -> None:
        if self._session is not None:
            self._session.time_left()

    def count_values(self, more: int) -> None:
        self.values += more
        if self.values > MOST_VALUES:
            raise TooManyValues(
                f"the answer would hold more than {MOST_VALUES:,} values; ask for less, or use an export"
            )

    def refresh(self) -> None:
        """So that what follows sees a mutation, or a write that came between two reads."""
        self._session = None


@strawberry.type
class Root:
    """The base of every part of Query and Mutation."""

    context: strawberry.Private[Context]
