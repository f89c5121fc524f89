"""Instants, as microseconds since 1970 in UTC, and the three ways to ask about time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum

from graph_lineage.model.errors import BadInput

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def to_instant(moment: datetime) -> int:
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


def to_datetime(instant: int) -> datetime:
    return _EPOCH + instant * _MICROSECOND


DAWN = to_instant(datetime.min) - 1
"""Before any event."""
FOREVER = to_instant(datetime.max) + 1
"""After any event."""


def parse_instant(text: str) -> int:
    """Read RFC 3339, a bare date, or a time with no offset, which is UTC."""
    try:
        instant = to_instant(datetime.fromisoformat(text.strip().upper()))
    except ValueError:
        instant = FOREVER
    if not DAWN < instant < FOREVER:
        raise BadInput(f"{text[:60]!r} is not a possible time; write it like 2026-03-02T10:00:00Z")
    return instant


def format_instant(instant: int) -> str:
    return to_datetime(instant).isoformat().replace("+00:00", "Z")


class Rank(IntEnum):
    """Which of two events of the same instant wins."""

    DROP = 0
    START = 1
    RUNNING = 2
    DEFINITION = 3
    COMPLETE = 4
    ABORT = 5
    FAIL = 6
    CREATE = 7


_RANKS = tuple(Rank)


def stamp(instant: int, rank: Rank) -> int:
    """One positive number that orders events by time, then by type. Content breaks any tie that is left."""
    return (instant - DAWN) << 3 | rank


def instant_of(stamped: int) -> int:
    return (stamped >> 3) + DAWN


def rank_of(stamped: int) -> Rank:
    return _RANKS[stamped & 7]


@dataclass(frozen=True, slots=True)
class At:
    instant: int = FOREVER


@dataclass(frozen=True, slots=True)
class Window:
    """The start is inclusive and the end exclusive."""

    start: int = DAWN
    end: int = FOREVER

    def __post_init__(self) -> None:
        if self.start > self.end:
            raise BadInput("the window's start is after its end")


When = At | Window
NOW = At()
ALL_TIME = Window()


def last_instant(when: When) -> int:
    """The instant at which an answer describes its datasets and fields. A window with no end reaches to now."""
    if isinstance(when, At):
        return when.instant
    return FOREVER if when.end == FOREVER else when.end - 1
