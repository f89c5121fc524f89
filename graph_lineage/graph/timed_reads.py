"""One query's reads, within its limits."""

import time
from collections.abc import Callable
from typing import Any, Protocol

from graph_lineage.graph.engine import Engine, Rows, has_nothing_to_do
from graph_lineage.model.errors import TimedOut

LIGHT_CPU_SECONDS = 0.15
LIGHT_IDS = 2_000
LIGHT_ROWS = 10_000
"""In all. Other threads decode them, so the query's own processor time does not show them."""


class TooHeavy(Exception):
    """A light query passed its budget of processor time, ids or rows. The server then runs it in a worker process."""


class Reads(Protocol):
    def time_left(self) -> float | None: ...

    def read(self, statement: str, /, **parameters: Any) -> Rows: ...


class TimedReads:
    """For one thread."""

    def __init__(
        self, engine: Engine, timeout: float | None, *, light: bool = False, go_on: Callable[[], bool] | None = None
    ) -> None:
        """The time is also up as soon as `go_on` says no."""
        self._engine, self._go_on, self._rows = engine, go_on, 0
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._heavy_at = time.thread_time() + LIGHT_CPU_SECONDS if light else None
        self._look_at = time.monotonic() + LIGHT_CPU_SECONDS

    def time_left(self) -> float | None:
        now = time.monotonic()
        # The thread's own clock takes a system call, so the wall clock is asked first.
        if self._heavy_at and now > self._look_at and time.thread_time() > self._heavy_at:
            raise TooHeavy
        if self._go_on and not self._go_on():
            raise TimedOut("other work comes first")
        if self._deadline is None:
            return None
        if now >= self._deadline:
            raise TimedOut("the query ran past its time limit")
        return self._deadline - now

    def read(self, statement: str, /, **parameters: Any) -> Rows:
        if has_nothing_to_do(parameters):
            return []
        if self._heavy_at and len(parameters.get("ids") or parameters.get("rows") or ()) > LIGHT_IDS:
            raise TooHeavy
        rows = self._engine.read(statement, parameters, self.time_left())
        self._rows += len(rows)
        if self._heavy_at and self._rows > LIGHT_ROWS:
            raise TooHeavy
        return rows
