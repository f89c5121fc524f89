"""Interpreter settings for a server and its workers. Each names the row of the benchmark that needs it."""

import gc
import sys
import time
from collections.abc import Callable

_SECONDS_BETWEEN = {2: 600.0, 0: 3.0}
"""By generation, oldest first."""
_SMALL_REQUEST_BYTES = 10_000
_BYTES_BETWEEN_COLLECTIONS = 2_000_000


def tune_interpreter(*, large_answers: bool = False) -> None:
    """`large_answers`: whether this process builds them, having no worker to leave them to."""
    # A query's thread gives up the GIL sooner. With the default, "Acknowledgement p99 during the largest" forward
    # trace is about 7 times as long on the embedded engine.
    sys.setswitchinterval(0.0001)
    # Full collections go through every object of a large answer. With the defaults, "Forward traces" take about
    # 3 times as long on the embedded engine. But each query leaves garbage that only a full collection frees: as few
    # of them on Neo4j would add about 60 MB to the "peak over the questions about the catalogue".
    gc.collect()
    gc.freeze()
    gc.set_threshold(3_000, 1, 2_000 if large_answers else 100)


class RequestGarbage:
    """A query's variables stay in the executor's reference cycles until a full collection, and those are rare.

    Without it, "900 GraphQL bodies of 1 MB" in `bench.floods` takes 2 GB.
    """

    def __init__(self) -> None:
        self._bytes = 0

    def add(self, body_bytes: int) -> None:
        self._bytes += body_bytes if body_bytes > _SMALL_REQUEST_BYTES else 0
        if self._bytes > _BYTES_BETWEEN_COLLECTIONS:
            self._bytes = 0
            gc.collect()


def collect_between_parts() -> None:
    """For long work that drops what it read as it goes, in a worker where nothing else would free that.

    Without it, the first `exposuresByRole` at a million fields takes 2.7 GB.
    """
    if not gc.isenabled():
        gc.collect(0)


def collect_between_calls() -> Callable[[], None]:
    """Turns the garbage collector off, and gives the function that collects after each call.

    A collection during a call only goes through objects about to die: "Forward traces" on Neo4j take twice as long.
    """
    gc.freeze()
    gc.disable()
    last = dict.fromkeys(_SECONDS_BETWEEN, time.monotonic())

    def collect_if_due() -> None:
        for generation, seconds in _SECONDS_BETWEEN.items():
            if time.monotonic() - last[generation] >= seconds:
                gc.collect(generation)
                last[generation] = time.monotonic()

    return collect_if_due
