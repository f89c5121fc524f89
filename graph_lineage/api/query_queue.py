"""Where a query waits, holding no thread: first for the events before it, then for its turn."""

import asyncio
from collections.abc import Callable, MutableMapping
from concurrent.futures import Future
from enum import Enum, auto
from time import monotonic
from typing import Any, TypeVar

from graph_lineage.api.graphql.context import TICKET, Ticket
from graph_lineage.graph.engine import SILENT_SECONDS
from graph_lineage.model.errors import LineageError, Overloaded, TimedOut, noting_staleness
from graph_lineage.server.service import Service

Result = TypeVar("Result")

_LEAST_WAIT_FOR_A_THREAD = 0.5


class Lane(Enum):
    """Each has threads of its own, so that one kind of request cannot hold up another."""

    READ = auto()
    CHANGE = auto()
    """It stores an event, and keeps its thread until the graph has that."""
    LARGE = auto()
    """Its body takes much memory once it is parsed, and keeps the GIL meanwhile. So does the graph of a check."""
    SERVER = auto()
    """It asks about the server or the schema, and so waits for no event."""


_THREADS = {Lane.READ: 8, Lane.CHANGE: 4, Lane.LARGE: 1, Lane.SERVER: 2}


class QueryQueue:
    """For one event loop."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._threads = {lane: service.thread_pool(count, lane.name.lower()) for lane, count in _THREADS.items()}
        self._admitted = 0

    async def run(self, request: MutableMapping[str, Any], work: Callable[[], Result], lane: Lane) -> Result:
        """Leaves a `Ticket` in the request's ASGI scope, and gives what `work` returns."""
        settings = self._service.settings
        if lane is Lane.SERVER:
            request[TICKET] = Ticket(monotonic() + settings.query_timeout, stale=False)
            return await asyncio.wrap_future(self._threads[lane].submit(work))
        if self._admitted >= settings.max_queued_queries:
            raise Overloaded(f"{self._admitted:,} queries are under way, which is the limit (--max-queued-queries)")
        self._admitted += 1
        try:
            ticket = request[TICKET] = await self._await_events()
            try:
                return await _if_started_in_time(self._threads[lane].submit(work), ticket)
            except LineageError as error:
                raise (noting_staleness(error) if ticket.stale else error) from error.__cause__
        finally:
            self._admitted -= 1

    async def resume(self, work: Callable[[], Result]) -> Result:
        """For the next piece of an answer that has begun, which can no longer be refused."""
        return await asyncio.wrap_future(self._threads[Lane.READ].submit(work))

    async def _await_events(self) -> Ticket:
        """This wait is not part of the query's time, except while Neo4j answers nothing."""
        service, settings = self._service, self._service.settings
        end, began = service.journal.find_end(), monotonic()
        longest_silence = min(settings.query_timeout, SILENT_SECONDS)
        while not (fresh := end.done() and not end.exception() and service.projector.wait_for(end.result(), 0)):
            if end.done() and end.exception():  # A shared journal is away.
                break
            waited = monotonic() - began
            if waited >= settings.read_wait or service.projector.trouble or service.engine.silence() > longest_silence:
                break
            await asyncio.sleep(min(0.001 + waited / 20, 0.05))
        lost = min(monotonic() - began, service.engine.silence())
        return Ticket(monotonic() + settings.query_timeout - lost, stale=not fresh)


async def _if_started_in_time(submitted: Future[Result], ticket: Ticket) -> Result:
    """Work that has started keeps to the deadline by itself."""
    timer = asyncio.get_running_loop().call_later(
        max(ticket.seconds_left(), _LEAST_WAIT_FOR_A_THREAD), submitted.cancel
    )
    answer = asyncio.wrap_future(submitted)
    try:
        await asyncio.wait([answer])
    finally:
        timer.cancel()
        answer.cancel()
    if answer.cancelled():
        raise TimedOut("the query ran past its time limit while it waited behind others")
    return answer.result()
