"""Instants on their way to and from the graph's datetimes. In rows they travel as text, which is ten times faster."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from graph_lineage.model.time import DAWN, FOREVER, At, When, to_datetime, to_instant
from graph_lineage.model.timelines import LAST_INSTANT, Interval


def _clamped(instant: int) -> datetime:
    return to_datetime(max(DAWN + 1, min(instant, FOREVER - 1)))


@lru_cache(maxsize=1024)  # A batch writes the same few instants to every field and edge of an event.
def to_text(instant: int) -> str:
    return _clamped(instant).isoformat()


def from_text(text: str) -> int:
    return to_instant(datetime.fromisoformat(text))


def interval_from(start: str, end: str) -> Interval:
    return Interval(from_text(start), FOREVER if (instant := from_text(end)) > LAST_INSTANT else instant)


def validity(interval: Interval) -> dict[str, Any]:
    return {"validFrom": to_text(interval.start), "validTo": to_text(interval.end), "current": interval.end == FOREVER}


def bounds(when: When) -> dict[str, Any]:
    """`$since` and `$until`. An instant is asked for as a window of one microsecond."""
    start = min(when.instant if isinstance(when, At) else when.start, LAST_INSTANT)
    return {"since": _clamped(start), "until": _clamped(start + 1 if isinstance(when, At) else when.end)}
