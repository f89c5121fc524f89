"""Hands the journal's thread all the single events of one turn of the event loop at once."""

import asyncio
from concurrent.futures import Future
from functools import partial

from graph_lineage.journal.store import NewEvent
from graph_lineage.server.service import Service

_LARGEST_PACKED_ON_THE_LOOP = 200_000


class EventBatcher:
    """For one event loop. Waking another thread costs more than checking an event does.

    Without it, the benchmark's "Ingest of repeated runs" takes about a third more of the server's processor time.
    """

    def __init__(self, service: Service) -> None:
        self._service = service
        self._events: list[NewEvent] = []
        self._waiting: list[asyncio.Future[None]] = []

    def accept(self, event: NewEvent) -> asyncio.Future[None]:
        """Resolves once the event is on disk."""
        loop = asyncio.get_running_loop()
        small = len(event.body) <= _LARGEST_PACKED_ON_THE_LOOP
        self._events.append(self._service.journal.packed_ahead(event) if small else event)
        if not self._waiting:
            loop.call_soon(self._hand_over, loop)
        self._waiting.append(loop.create_future())
        return self._waiting[-1]

    def _hand_over(self, loop: asyncio.AbstractEventLoop) -> None:
        events, waiting, self._events, self._waiting = self._events, self._waiting, [], []
        try:
            self._service.accept(events).add_done_callback(partial(_report, loop, waiting))
        except Exception as error:
            _settle(waiting, error)


def _report(loop: asyncio.AbstractEventLoop, waiting: list[asyncio.Future[None]], stored: Future[None]) -> None:
    if not loop.is_closed():
        loop.call_soon_threadsafe(_settle, waiting, stored.exception())


def _settle(waiting: list[asyncio.Future[None]], error: BaseException | None) -> None:
    for each in waiting:
        if each.cancelled():
            continue
        if error:
            each.set_exception(error)
        else:
            each.set_result(None)
