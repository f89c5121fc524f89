"""A worker that runs only while there is work for it, so that its memory goes back to the system."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from graph_lineage.workers.process import WorkerProcess

IDLE_SECONDS = 300.0
_WAIT_SECONDS = 0.25


class OnDemand:
    def __init__(self, worker: WorkerProcess, *arguments: object, idle_seconds: float = IDLE_SECONDS) -> None:
        self._worker, self._arguments, self._idle_seconds = worker, arguments, idle_seconds
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._closed = False

    @property
    def running(self) -> bool:
        return self._worker.running

    @contextmanager
    def borrowed(self, longest: float | None) -> Iterator[WorkerProcess | None]:
        """None if another caller keeps the worker for a moment. It is ended unless given back in `longest`."""
        if self._closed or not self._lock.acquire(timeout=_WAIT_SECONDS):
            yield None
            return
        try:
            was_running = self._worker.running
            self._set_timer(longest, self._worker.stop)
            if not was_running:
                self._worker.start(*self._arguments)
            yield self._worker
        finally:
            self._set_timer(self._idle_seconds, self._stop_if_idle)
            self._lock.release()

    def close(self) -> None:
        self._closed = True
        self._worker.stop()

    def _set_timer(self, seconds: float | None, action: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        if seconds is not None:
            self._timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), action)
            self._timer.daemon = True
            self._timer.start()

    def _stop_if_idle(self) -> None:
        with self._lock:
            if self._timer is threading.current_thread():  # Otherwise it has been borrowed since.
                self._worker.stop()
