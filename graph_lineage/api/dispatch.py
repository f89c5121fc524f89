"""Starts a read again in another process once it proves large, so that the webhook keeps its interpreter."""

import pickle
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from graph_lineage.api.auth.caller import CALLER
from graph_lineage.api.bounds import BOUNDS
from graph_lineage.api.graphql.context import TICKET, Context, Ticket
from graph_lineage.api.query_queue import Pool, Requeue
from graph_lineage.graph.materialized import NeedsView
from graph_lineage.graph.timed_reads import TooHeavy
from graph_lineage.model.names import digest_of
from graph_lineage.server.service import Service
from graph_lineage.util.memo import Memo
from graph_lineage.workers.on_demand import OnDemand
from graph_lineage.workers.process import WorkerProcess

Result = TypeVar("Result")
Work = Callable[[Context], Result]
"""A module's function, or a `partial` of one, since it may be sent to a worker. So may its result."""

_GRACE_SECONDS = 30.0
_REMEMBERED_REQUESTS = 1_000
_PASSED_ON = ("type", "query_string", "path_params", BOUNDS, CALLER)


class Large(NamedTuple):
    """What a worker is told of a request. The server has waited for the events before it, and knows if they came."""

    work: Work[Any]
    request: dict[str, Any]
    ticket: Ticket
    """Processes share the monotonic clock."""
    no_timeout: bool = False
    bookmarks: Collection[str] = ()


class Dispatcher:
    """For requests that `QueryQueue` has given a ticket."""

    def __init__(self, service: Service) -> None:
        self._service = service
        # Dashboards repeat their requests, which need not prove large each time.
        self._large: Memo[bytes, bool] = Memo(_REMEMBERED_REQUESTS)

    def answer(self, work: Work[Result], request: Mapping[str, Any]) -> Result:
        """Raises `Requeue` for a request that has to wait for the summary worker."""
        if summaries := self._service.summary_worker:
            try:
                return self._try_lightly(work, work, request)
            except NeedsView:
                raise Requeue(Pool.SUMMARY, partial(self._take_a_turn, summaries, work, request)) from None
            except TooHeavy:
                pass
        return self._answer_in(self._service.query_workers, work, request)

    def _take_a_turn(self, summaries: OnDemand, work: Work[Result], request: Mapping[str, Any]) -> Result:
        """No longer than a query's, even for a refresh: others wait, and the worker goes on when it is idle."""
        ticket: Ticket = request[TICKET]
        deadline = min(ticket.deadline, monotonic() + self._service.settings.query_timeout)
        return self._answer_in([summaries], work, {**request, TICKET: ticket._replace(deadline=deadline)})

    def _answer_in(self, workers: list[OnDemand], work: Work[Result], request: Mapping[str, Any]) -> Result:
        with _first_free(workers, request[TICKET].seconds_left() + _GRACE_SECONDS) as worker:
            if worker:
                answer: Result = worker.call("answer", self._for_a_worker(work, request))
                return answer
        return work(Context(self._service, request))

    def stream(self, work: Work[Iterator[Result]], request: Mapping[str, Any]) -> Generator[Result]:
        """With no time limit. Close it, since it may hold a worker."""
        if self._service.query_workers:
            try:
                yield from self._try_lightly(work, partial(_whole, work), request, no_timeout=True)
                return
            except TooHeavy:
                pass
            # A download may stall for any time, so the first worker is kept for queries.
            with _first_free(self._service.query_workers[1:], None) as worker:
                if worker:
                    worker.call("begin", self._for_a_worker(work, request)._replace(no_timeout=True))
                    yield from iter(partial(worker.call, "next_piece"), None)
                    return
        yield from work(Context(self._service, request, no_timeout=True))

    def _try_lightly(
        self, work: Work[Any], attempt: Work[Result], request: Mapping[str, Any], *, no_timeout: bool = False
    ) -> Result:
        service = self._service
        if any(worker.running for worker in service.query_workers) and self._large.get(_key(work, request)):
            raise TooHeavy
        try:
            return attempt(Context(service, request, light=True, no_timeout=no_timeout))
        except TooHeavy as error:
            self._large.put(_key(work, request), not isinstance(error, NeedsView))
            raise

    def _for_a_worker(self, work: Work[Any], request: Mapping[str, Any]) -> Large:
        passed_on = {name: request[name] for name in _PASSED_ON if name in request}
        return Large(work, passed_on, request[TICKET], bookmarks=self._service.engine.bookmarks())


@contextmanager
def _first_free(workers: list[OnDemand], longest: float | None) -> Iterator[WorkerProcess | None]:
    """None if all are busy."""
    for candidate in workers:
        with candidate.borrowed(longest) as worker:
            if worker:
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


def _key(work: Work[Any], request: Mapping[str, Any]) -> bytes:
    return digest_of(pickle.dumps((work, request.get("query_string"), request.get("path_params"))))
