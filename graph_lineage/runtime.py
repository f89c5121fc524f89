"""Interpreter settings for a server and its children."""

import gc
import itertools
import sys
from collections.abc import Callable

_CALLS_BETWEEN_FULL_COLLECTIONS = 2000


def tune_interpreter() -> None:
    # A busy query or projection thread hands the interpreter back to the webhook this soon.
    sys.setswitchinterval(0.0001)
    # A collection stops every thread: young ones are kept short, and full ones rare.
    gc.collect()
    gc.freeze()
    gc.set_threshold(3_000, 1, 2_000)


def collect_between_calls() -> Callable[[], object]:
    """Gives the collection to run after each call. One in its midst would only go through objects about to die."""
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.disable()
    calls = itertools.count(1)
    return lambda: gc.collect(0 if next(calls) % _CALLS_BETWEEN_FULL_COLLECTIONS else 2)
