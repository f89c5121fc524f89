"""A child that runs only while there is work for it, so that its memory goes back to the system."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from graph_lineage.workers.process import Child

IDLE_SECONDS = 300.0
_TURN_SECONDS = 0.25


class OnDemand:
    def __init__(self, child: Child, *arguments: object, idle_seconds: float = IDLE_SECONDS) -> None:
        self._child, self._arguments, self._idle_seconds = child, arguments, idle_seconds
        self._turn = threading.Lock()
        self._timer: threading.Timer | None = None
        self._closed = False

    @property
    def running(self) -> bool:
        return self._child.running

    @contextmanager
    def borrowed(self, longest: float | None) -> Iterator[Child | None]:
        """None if another caller has the child. It is ended if it is not given back in `longest` seconds."""
        if self._closed or not self._turn.acquire(timeout=_TURN_SECONDS):
            yield None
            return
        try:
            was_running = self._child.running
            self._wind_timer(longest, self._child.stop)
            if not was_running:
                self._child.start(*self._arguments)
            yield self._child
        finally:
            self._wind_timer(self._idle_seconds, self._stop_if_idle)
            self._turn.release()

    def close(self) -> None:
        self._closed = True
        self._child.stop()

    def _wind_timer(self, seconds: float | None, action: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        if seconds is not None:
            self._timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), action)
            self._timer.daemon = True
            self._timer.start()

    def _stop_if_idle(self) -> None:
        with self._turn:
            if self._timer is threading.current_thread():  # Otherwise it has been borrowed since.
                self._child.stop()
