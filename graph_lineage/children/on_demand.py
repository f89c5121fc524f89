"""A child that runs only while there is work for it, so that its memory goes back to the system."""

import threading
from collections.abc import Callable
from typing import Any

from graph_lineage.children.calling import Child

IDLE_SECONDS = 300.0
_TURN_SECONDS = 0.5


class OnDemand:
    def __init__(self, child: Child, *arguments: object, idle_seconds: float = IDLE_SECONDS) -> None:
        self._child, self._arguments, self._idle_seconds = child, arguments, idle_seconds
        self._turn = threading.Lock()
        self._timer: threading.Timer | None = None
        self._closed = False

    @property
    def running(self) -> bool:
        return self._child.running

    def call_if_free(self, method: str, *arguments: object, longest: float) -> Any:
        """None if another caller has the child. One that has not answered in `longest` seconds is ended."""
        if self._closed or not self._turn.acquire(timeout=_TURN_SECONDS):
            return None
        try:
            self._wind_timer(longest, self._child.stop)
            if not self._child.running:
                self._child.start(*self._arguments)
            return self._child.call(method, *arguments)
        finally:
            self._wind_timer(self._idle_seconds, self._stop_if_idle)
            self._turn.release()

    def close(self) -> None:
        self._closed = True
        self._child.stop()

    def _wind_timer(self, seconds: float, action: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), action)
        self._timer.daemon = True
        self._timer.start()

    def _stop_if_idle(self) -> None:
        if self._turn.acquire(blocking=False):
            try:
                self._child.stop()
            finally:
                self._turn.release()
