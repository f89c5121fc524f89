"""Keeps a server's view of a shared journal fresh, and knows when PostgreSQL is away."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future

from graph_lineage.model.errors import LineageError, NewerFormat, Unavailable

_log = logging.getLogger(__name__)

_POLL_SECONDS = 0.05
_RETRY_SECONDS = 0.25


class Monitor:
    """One poll serves every query that asked before it began."""

    def __init__(self, poll: Callable[[], int]) -> None:
        """`poll` gives the journal's last position."""
        self._poll = poll
        self.problem: str | None = None
        """While there is one, calls fail at once. Each would otherwise wait for its own deadline."""
        self._lock = threading.Lock()
        self._waiting: list[Future[int]] = []
        self._asked, self._stopping = threading.Event(), threading.Event()

    def start(self) -> None:
        if isinstance(error := self._poll_once(), NewerFormat):
            raise error
        threading.Thread(target=self._run, name="journal monitor", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self._asked.set()

    def ask(self) -> Future[int]:
        answer: Future[int] = Future()
        answer.set_running_or_notify_cancel()
        with self._lock:
            if problem := self.problem or (self._stopping.is_set() and "the server is stopping"):
                answer.set_exception(Unavailable(problem))
            else:
                self._waiting.append(answer)
                self._asked.set()
        return answer

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._asked.wait(_RETRY_SECONDS if self.problem else _POLL_SECONDS)
            self._poll_once()
        self._fail([], "the server is stopping")

    def _poll_once(self) -> Exception | None:
        with self._lock:
            self._asked.clear()
            waiting, self._waiting = self._waiting, []
        try:
            end = self._poll()
        except Exception as error:
            expected = isinstance(error, LineageError)
            problem = str(error) if expected else "the journal cannot be read; the server's log says why"
            if problem != self.problem and not self._stopping.is_set():
                _log.error("%s", problem, exc_info=None if expected else error)
            self._fail(waiting, problem)
            return error
        if self.problem:
            _log.info("the journal is back")
        self.problem = None
        for answer in waiting:
            answer.set_result(end)
        return None

    def _fail(self, waiting: list[Future[int]], problem: str) -> None:
        with self._lock:
            self.problem = problem
            waiting, self._waiting = waiting + self._waiting, []
        for answer in waiting:
            answer.set_exception(Unavailable(problem))
