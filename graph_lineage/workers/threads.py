"""A pool for calls that may never return. The standard pool's threads would keep the process from exiting."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

Result = TypeVar("Result")


class DaemonThreads:
    """Starts its threads as they are needed. With one, calls run in order."""

    def __init__(self, most: int, name: str) -> None:
        self._most, self._name = most, name
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._started = self._unfinished = 0

    def submit(self, call: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        with self._lock:
            self._unfinished += 1
            if self._started < min(self._unfinished, self._most):
                threading.Thread(target=self._work, name=self._name, daemon=True).start()
                self._started += 1
        self._calls.put((call, future))
        return future

    def close(self) -> None:
        """The threads end after the calls submitted so far. It does not wait for them."""
        self._calls.put(None)

    def _work(self) -> None:
        while taken := self._calls.get():
            _settle(*taken)
            del taken  # An idle thread must not keep a large result alive.
            with self._lock:
                self._unfinished -= 1
        self._calls.put(None)


def _settle(call: Callable[[], Result], future: Future[Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)
