"""The present, and spans of time, in the microseconds that instants have."""

import time

SECOND = 1_000_000
DAY = 86_400 * SECOND
PATIENCE = 7 * DAY
"""An alert about an older change is neither queued nor tried again."""


def now() -> int:
    return time.time_ns() // 1000
