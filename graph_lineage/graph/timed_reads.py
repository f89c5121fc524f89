"""One query's reads, within its limits."""

import time
from typing import Any, Protocol

from graph_lineage.graph.engine import Engine, Rows, has_nothing_to_do
from graph_lineage.model.errors import TimedOut

LIGHT_CPU_SECONDS = 0.15
LIGHT_IDS = 2_000


class TooHeavy(Exception):
    """A light query passed its budget of processor time or ids. The server then runs it in a worker process."""


class Reads(Protocol):
    def time_left(self) -> float | None: ...

    def read(self, statement: str, /, **parameters: Any) -> Rows: ...


class TimedReads:
    """For one thread."""

    def __init__(self, engine: Engine, timeout: float | None, *, light: bool = False) -> None:
        self._engine = engine
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._heavy_at = time.thread_time() + LIGHT_CPU_SECONDS if light else None
        self._look_at = time.monotonic() + LIGHT_CPU_SECONDS

    def time_left(self) -> float | None:
        now = time.monotonic()
        # The thread's own clock takes a system call, so the wall clock is asked first.
        if self._heavy_at and now > self._look_at and time.thread_time() > self._heavy_at:
            raise TooHeavy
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
        return self._engine.read(statement, parameters, self.time_left())
