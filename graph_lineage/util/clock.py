"""The present, and spans of time, in the microseconds that instants have."""

import time

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY


def now() -> int:
    return time.time_ns() // 1000
