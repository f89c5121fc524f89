"""What one request works with."""

from collections.abc import Mapping
from contextlib import ExitStack
from time import monotonic
from typing import Any, NamedTuple, Protocol

import strawberry

from graph_lineage.api.auth.caller import key_name
from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timed_reads import TooHeavy
from graph_lineage.model.errors import TimedOut, TooLarge, Unavailable
from graph_lineage.openlineage.naming import Naming
from graph_lineage.server.checking import Checker
from graph_lineage.server.service import Service
from graph_lineage.settings import Settings

MOST_VALUES = 10_000_000


class TooManyValues(TooLarge):
    pass


FATAL_ERRORS = (TimedOut, Unavailable, TooManyValues, TooHeavy)
"""Those of the request as a whole, not of the field that happened to meet them."""


class Ticket(NamedTuple):
    """What came of a request's wait for the events before it."""

    deadline: float
    stale: bool

    def seconds_left(self) -> float:
        return self.deadline - monotonic()


TICKET = "graph_lineage.ticket"
"""Where `QueryQueue` leaves it in the ASGI scope."""


class QueryBackend(Protocol):
    """What a query needs of a server, unless it asks for the status or changes something."""

    settings: Settings
    naming: Naming
    checker: Checker

    def session_now(self, timeout: float | None, *, stale: bool, light: bool = False) -> ReadSession: ...


class Context:
    def __init__(
        self, service: QueryBackend, request: Mapping[str, Any], *, light: bool = False, no_timeout: bool = False
    ) -> None:
        self.service = service
        self.request = request
        """The ASGI scope."""
        self.light = light
        """Whether to give up with `TooHeavy`, for another process to answer, should it prove large."""
        self.values = 0
        """How many the answer holds so far."""
        self.opened = ExitStack()
        """What its answer still reads from, such as the scratch graph of a check."""
        self.has_checked = False
        self._no_timeout = no_timeout
        self._session: ReadSession | None = None
        self._changed = False

    @property
    def server(self) -> Service:
        assert isinstance(self.service, Service)
        return self.service

    @property
    def session(self) -> ReadSession:
        """Taken on first use, so that `status` answers while the graph is away or behind."""
        if self._session is None:
            self._session = self._open_session()
        return self._session

    def _open_session(self) -> ReadSession:
        ticket: Ticket | None = self.request.get(TICKET)
        if ticket is None or self._changed:
            return self.server.session(no_timeout=self._no_timeout, light=self.light)
        timeout = None if self._no_timeout else ticket.seconds_left()
        return self.service.session_now(timeout, stale=ticket.stale, light=self.light)

    @property
    def stale(self) -> bool:
        return self._session is not None and self._session.stale

    def store(self, event: Mapping[str, Any]) -> None:
        """Journals a mutation's event, in the name of the request's key."""
        self.server.ingest([event], key_name(self.request))

    def expect_large(self) -> None:
        """Goes to a worker at once if one is running, rather than start here and be given up."""
        if self.light and any(worker.running for worker in self.server.query_workers):
            raise TooHeavy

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
        """So that what follows sees the event that this request has just stored."""
        self._session, self._changed = None, True

    def restart(self) -> None:
        """For another try in the time that is left, after a write came between two reads."""
        self._session, self.values, self.has_checked = None, 0, False


@strawberry.type
class Root:
    """The base of every part of Query and Mutation."""

    context: strawberry.Private[Context]
