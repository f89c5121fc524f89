"""Where a query waits, holding no thread: first for the events before it, then for its turn."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable, MutableMapping
from concurrent.futures import Future
from enum import Enum, auto
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from graph_lineage.api.graphql.context import TICKET, Ticket
from graph_lineage.api.response_cache import ResponseCache
from graph_lineage.graph.engine import SILENT_SECONDS
from graph_lineage.model.errors import LineageError, Overloaded, TimedOut, noting_staleness
from graph_lineage.server.service import Service

Result = TypeVar("Result")

_LEAST_WAIT_FOR_A_THREAD = 0.5
_WAITED_TOO_LONG = "the query ran past its time limit while it waited behind others"
_REFRESH_TIMEOUTS = 10


class Pool(Enum):
    """Each has threads of its own, so that one kind of request cannot hold up another."""

    READ = auto()
    CHANGE = auto()
    """It stores an event, and keeps its thread until the graph has that."""
    LARGE = auto()
    """Its body takes much memory once it is parsed, and keeps the GIL meanwhile. So does the graph of a check."""
    REFRESH = auto()
    """It renews a kept answer in the background, and so has more time."""
    SUMMARY = auto()
    """It needs the one worker that keeps the materialized views."""
    SERVER = auto()
    """It asks about the server or the schema, and so waits for no event."""


_THREADS = {Pool.READ: 8, Pool.CHANGE: 4, Pool.LARGE: 1, Pool.REFRESH: 1, Pool.SUMMARY: 1, Pool.SERVER: 2}


class Requeue(Exception):
    """From work that gives its thread back, for the rest to wait its turn in another pool."""

    def __init__(self, pool: Pool, rest: Callable[[], Any]) -> None:
        self.pool, self.rest = pool, rest


class _Running(NamedTuple):
    answer: "asyncio.Task[Any]"
    started: float
    position: int | None
    """The journal's end that it waited for, if that is known."""


class QueryQueue:
    """For one event loop."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._threads = {pool: service.thread_pool(count, pool.name.lower()) for pool, count in _THREADS.items()}
        self._admitted = 0
        self._running: dict[Hashable, _Running] = {}
        self.cache = ResponseCache(service.settings.query_timeout)

    async def run(
        self, request: MutableMapping[str, Any], work: Callable[[], Result], pool: Pool, key: Hashable = None
    ) -> Result:
        """Leaves a `Ticket` in the request's ASGI scope, and gives what `work` returns.

        Requests with the same `key` ask the same, and share one answer where that is as new as their own would be.
        """
        settings = self._service.settings
        if pool is Pool.SERVER:
            request[TICKET] = Ticket(monotonic() + settings.query_timeout, stale=False)
            return await asyncio.wrap_future(self._threads[pool].submit(work))
        if self._admitted >= settings.max_queued_queries:
            raise Overloaded(f"{self._admitted:,} queries are under way, which is the limit (--max-queued-queries)")
        self._admitted += 1
        try:
            ticket, position = await self._await_events()
            if pool is Pool.REFRESH:
                ticket = ticket._replace(deadline=monotonic() + _REFRESH_TIMEOUTS * settings.query_timeout)
            request[TICKET] = ticket

            async def own_answer() -> Result:
                try:
                    return await _if_started_in_time(self._threads[pool].submit(work), ticket)
                except Requeue as later:
                    rest: Future[Result] = self._threads[later.pool].submit(later.rest)
                return await _if_started_in_time(rest, ticket)

            try:
                if key is None:
                    return await own_answer()
                return await self._shared((key, ticket.stale), own_answer, ticket, position)
            except LineageError as error:
                raise (noting_staleness(error) if ticket.stale else error) from error.__cause__
        finally:
            self._admitted -= 1

    async def _shared(
        self, key: Hashable, own_answer: Callable[[], Coroutine[Any, Any, Result]], ticket: Ticket, position: int | None
    ) -> Result:
        """It pays on the benchmark's rows with 20 clients. Those who wait hold no thread."""
        arrived, patience = monotonic(), ticket.seconds_left() / 2
        while (running := self._running.get(key)) and not running.answer.done():
            if running.started >= arrived or (position is not None and position == running.position):
                await asyncio.wait([running.answer], timeout=max(ticket.seconds_left(), _LEAST_WAIT_FOR_A_THREAD))
                if not running.answer.done():
                    raise TimedOut(_WAITED_TOO_LONG)
                answer: Result = running.answer.result()
                return answer
            # That answer may lack an event that this request must see, so all who come meanwhile share the next.
            await asyncio.wait([running.answer], timeout=arrived + patience - monotonic())
            if not running.answer.done():
                break
        task = asyncio.create_task(own_answer())
        mine = self._running[key] = _Running(task, monotonic(), position)
        try:
            return await asyncio.shield(task)
        finally:
            if self._running.get(key) is mine:
                del self._running[key]

    async def resume(self, work: Callable[[], Result]) -> Result:
        """For the next piece of an answer that has begun, which can no longer be refused."""
        return await asyncio.wrap_future(self._threads[Pool.READ].submit(work))

    async def _await_events(self) -> tuple[Ticket, int | None]:
        """With the position waited for. The wait is no part of the query's time, unless Neo4j answers nothing."""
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
        ticket = Ticket(monotonic() + settings.query_timeout - lost, stale=not fresh)
        return ticket, end.result() if fresh else None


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
        raise TimedOut(_WAITED_TOO_LONG)
    return answer.result()
