"""Starts a read again in another process once it proves large, so that the webhook keeps its interpreter."""

import pickle
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from graph_lineage.api.auth.caller import CALLER
from graph_lineage.api.bounds import BOUNDS
from graph_lineage.api.graphql.context import TICKET, Context, Ticket
from graph_lineage.graph.timed_reads import TooHeavy
from graph_lineage.model.names import digest_of
from graph_lineage.server.service import Service
from graph_lineage.util.memo import Memo
from graph_lineage.workers.on_demand import WAIT_SECONDS, OnDemand
from graph_lineage.workers.process import WorkerProcess

Result = TypeVar("Result")
Work = Callable[[Context], Result]
"""A module's function, or a `partial` of one, since it may be sent to a worker. So may its result."""

_GRACE_SECONDS = 30.0
_WAIT_FOR_THE_LAST = 3.0
_REMEMBERED_REQUESTS = 1_000
_PASSED_ON = ("type", "query_string", "path_params", BOUNDS, CALLER)


class Large(NamedTuple):
    """What a worker is told of a request. The server has waited for the events before it, and knows if they came."""

    work: Work[Any]
    request: dict[str, Any]
    seconds: float | None
    stale: bool
    bookmarks: Collection[str] = ()


class Dispatcher:
    """For requests that `QueryQueue` has given a ticket."""

    def __init__(self, service: Service) -> None:
        self._service = service
        # Dashboards repeat their requests, which need not prove large each time.
        self._large: Memo[bytes, bool] = Memo(_REMEMBERED_REQUESTS)
        self._last_workers: Memo[bytes, OnDemand] = Memo(_REMEMBERED_REQUESTS)

    def answer(self, work: Work[Result], request: Mapping[str, Any]) -> Result:
        if self._service.query_workers:
            tried = self._try_lightly(work, work, request)
            if not isinstance(tried, Large):
                return tried
            with self._worker_for(tried, self._service.query_workers) as worker:
                if worker:
                    answer: Result = worker.call("answer", tried._replace(seconds=request[TICKET].seconds_left()))
                    return answer
        return work(Context(self._service, request))

    def stream(self, work: Work[Iterator[Result]], request: Mapping[str, Any]) -> Generator[Result]:
        """With no time limit. Close it, since it may hold a worker."""
        if self._service.query_workers:
            tried = self._try_lightly(work, partial(_whole, work), request, no_timeout=True)
            if not isinstance(tried, Large):
                yield from tried
                return
            # A download may stall for any time, so the first worker is kept for queries.
            with self._worker_for(tried, self._service.query_workers[1:]) as worker:
                if worker:
                    worker.call("begin", tried)
                    yield from iter(partial(worker.call, "next_piece"), None)
                    return
        yield from work(Context(self._service, request, no_timeout=True))

    def _try_lightly(
        self, work: Work[Any], attempt: Work[Result], request: Mapping[str, Any], *, no_timeout: bool = False
    ) -> Result | Large:
        service = self._service
        if not (any(worker.running for worker in service.query_workers) and self._large.get(_key(work, request))):
            try:
                return attempt(Context(service, request, light=True, no_timeout=no_timeout))
            except TooHeavy:
                self._large.put(_key(work, request), True)
        ticket: Ticket = request[TICKET]
        seconds = None if no_timeout else ticket.seconds_left()
        return Large(work, _passed_on(request), seconds, ticket.stale, service.engine.bookmarks())

    @contextmanager
    def _worker_for(self, large: Large, workers: list[OnDemand]) -> Iterator[WorkerProcess | None]:
        """None if all are busy. The one that last answered this request is worth a wait: it has the views."""
        key = _key(large.work, large.request)
        last, longest = self._last_workers.get(key), None if large.seconds is None else large.seconds + _GRACE_SECONDS
        for candidate in sorted(workers, key=lambda each: each is not last):
            with candidate.borrowed(longest, _WAIT_FOR_THE_LAST if candidate is last else WAIT_SECONDS) as worker:
                if worker:
                    self._last_workers.put(key, candidate)
                    yield worker
                    return
        yield None


def _whole(work: Work[Iterator[Result]], context: Context) -> list[Result]:
    """Once a piece is sent, it is too late to start again."""
    pieces = []
    for piece in work(context):
        context.check_time()
        pieces.append(piece)
    return pieces


def _passed_on(request: Mapping[str, Any]) -> dict[str, Any]:
    return {name: request[name] for name in _PASSED_ON if name in request}


def _key(work: Work[Any], request: Mapping[str, Any]) -> bytes:
    return digest_of(pickle.dumps((work, request.get("query_string"), request.get("path_params"))))
