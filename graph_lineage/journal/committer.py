"""Group commit: events that arrive during one fsync share the next."""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from graph_lineage.journal.store import Journal, NewEvent
from graph_lineage.model.errors import Unavailable

_Request = tuple[Sequence[NewEvent], Future[None]]


class Committer:
    def __init__(self, journal: Journal, on_commit: Callable[[], None]) -> None:
        self._journal = journal
        self._on_commit = on_commit
        self._requests: queue.SimpleQueue[_Request | None] = queue.SimpleQueue()
        self._closing = threading.Lock()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
        self._thread.start()

    def submit(self, events: Sequence[NewEvent]) -> Future[None]:
        """The future resolves once the events are on disk."""
        stored: Future[None] = Future()
        stored.set_running_or_notify_cancel()
        with self._closing:
            if self._closed:
                raise Unavailable("the server is stopping")
            self._requests.put((events, stored))
        return stored

    def close(self) -> None:
        """Finish what was submitted, and take no more."""
        with self._closing:
            self._closed = True
            self._requests.put(None)
        self._thread.join()

    def _run(self) -> None:
        while True:
            waiting = [self._requests.get()]
            waiting.extend(self._requests.get() for _ in range(self._requests.qsize()))
            if group := [request for request in waiting if request]:
                self._commit(group)
            if len(group) < len(waiting):
                return
            del waiting, group  # A large batch must not stay in memory until the next event comes.

    def _take_waiting(self) -> list[_Request]:
        with self._closing:
            count = self._requests.qsize() - self._closed  # The last is then the signal to stop.
            return [request for _ in range(count) if (request := self._requests.get())]

    def _commit(self, group: list[_Request]) -> None:
        try:
            self._journal.append([event for events, _ in group for event in events])
        except Exception as error:
            # Those that came during a hang have waited as long as a producer will.
            for _, stored in [*group, *(self._take_waiting() if isinstance(error, Unavailable) else ())]:
                stored.set_exception(error)
        else:
            for _, stored in group:
                stored.set_result(None)
            self._on_commit()
