"""Interpreter settings for a server and its children."""

import gc
import sys
import time
from collections.abc import Callable

_SWITCH_SECONDS = 0.0001
"""A busy thread hands the interpreter this soon to one that talks to a producer, or to Neo4j."""
_SECONDS_BETWEEN = {2: 600.0, 0: 3.0}
"""By generation, oldest first."""


def tune_interpreter() -> None:
    sys.setswitchinterval(_SWITCH_SECONDS)
    # A collection stops every thread: young ones are kept short, and full ones rare.
    gc.collect()
    gc.freeze()
    gc.set_threshold(3_000, 1, 2_000)


def collect_between_calls() -> Callable[[], None]:
    """Gives the collection to run after each call. One in its midst would only go through objects about to die."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    gc.disable()
    last = dict.fromkeys(_SECONDS_BETWEEN, time.monotonic())

    def collect_if_due() -> None:
        for generation, seconds in _SECONDS_BETWEEN.items():
            if time.monotonic() - last[generation] >= seconds:
                gc.collect(generation)
                last[generation] = time.monotonic()

    return collect_if_due
