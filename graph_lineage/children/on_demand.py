"""A child that runs only while there is work for it, so that its memory goes back to the system."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from graph_lineage.children.calling import Child
from graph_lineage.model.errors import TimedOut, Unavailable

IDLE_SECONDS = 300.0


class OnDemand:
    def __init__(self, child: Child, *arguments: object, idle_seconds: float = IDLE_SECONDS) -> None:
        self._child, self._arguments, self._idle_seconds = child, arguments, idle_seconds
        self._turn = threading.Lock()
        self._timer: threading.Timer | None = None
        self._closed = False

    @contextmanager
    def turn(self, seconds: float) -> Iterator[Child]:
        """The running child, for one caller at a time, who waits this long for it."""
        if not self._turn.acquire(timeout=max(0, min(seconds, threading.TIMEOUT_MAX))):
            raise TimedOut("the query ran past its time limit, waiting for other large queries")
        try:
            if self._closed:
                raise Unavailable("the server is stopping")
            if not self._child.running:
                self._child.start(*self._arguments)
            yield self._child
        finally:
            self._wind_timer()
            self._turn.release()

    def close(self) -> None:
        self._closed = True
        self._child.stop()

    def _wind_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(self._idle_seconds, self._stop_if_idle)
        self._timer.daemon = True
        self._timer.start()

    def _stop_if_idle(self) -> None:
        if self._turn.acquire(blocking=False):
            try:
                self._child.stop()
            finally:
                self._turn.release()
