"""When a dataset's next write is overdue, by the writes before it. docs/changes.md outlines the rule."""

from bisect import bisect_right
from calendar import monthrange
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median, median_high, median_low
from typing import NamedTuple

from graph_lineage.model.time import to_datetime
from graph_lineage.services.changes.seasonality import WEEKS, is_weekend, weekday
from graph_lineage.util.clock import DAY, MINUTE, WEEK

ENOUGH_HISTORY = ((5, WEEK), (8, DAY))
"""So many writes over so long a time."""
RECENT_GAPS = 20
LEAST_GRACE = 15 * MINUTE
JITTER_WIDTH = 10
"""In median deviations of the gaps from their median."""
_MONTHS_DIFFER_BY = 3 * DAY


class Lateness(NamedTuple):
    last: int
    """The place of the last write before it."""
    expected: int
    deadline: int
    written: int | None


def long_gaps(times: Sequence[int], first: int, now: int) -> Iterator[int]:
    """The places, from `first`, of the writes that the next did not follow in the usual time.

    Only these can be overdue, so a series without one needs no longer history.
    """
    gaps = [new - old for old, new in pairwise((*times, max([now, *times[-1:]])))]
    shortest = min(gaps[:-1], default=0)
    for place in range(max(first, ENOUGH_HISTORY[0][0] - 1), len(times)):
        if gaps[place] > shortest + max(LEAST_GRACE, shortest // 2):
            recent = gaps[max(0, place - RECENT_GAPS) : place]
            if gaps[place] > median_low(recent) + _grace(recent):
                yield place


def _grace(gaps: Sequence[int]) -> int:
    cadence = median_low(gaps)
    return max(LEAST_GRACE, cadence // 2, int(JITTER_WIDTH * median(abs(each - cadence) for each in gaps)))


def late_writes(times: Sequence[int], first: int, now: int) -> Iterator[Lateness]:
    """`times` are those of a dataset's writes, distinct and oldest first."""
    for place in long_gaps(times, first, now):
        if not any(place + 1 >= writes and times[place] - times[0] >= span for writes, span in ENOUGH_HISTORY):
            continue
        recent = [new - old for old, new in pairwise(times[max(0, place - RECENT_GAPS) : place + 1])]
        expected = _expected(times, place, median_low(recent))
        if (monthly := times[place] + _monthly_pause(times, place)) > expected + _grace(recent):
            expected = monthly + _MONTHS_DIFFER_BY
        deadline, written = expected + _grace(recent), times[place + 1] if place + 1 < len(times) else None
        if deadline < (now if written is None else written):
            yield Lateness(place, expected, deadline, written)


def _monthly_pause(times: Sequence[int], place: int) -> int:
    """The longest gap of over a week that followed this day of an earlier month, counted from its start or end."""
    days, pauses = _days_of_month(times[place]), []
    for earlier in range(max(0, place - RECENT_GAPS), place):
        if times[place] - times[earlier] > WEEKS * WEEK and not days.isdisjoint(_days_of_month(times[earlier])):
            pauses.append(times[earlier + 1] - times[earlier])
    return max((each for each in pauses if each > WEEK + DAY), default=0)


def _days_of_month(instant: int) -> set[int]:
    day = to_datetime(instant)
    return {day.day, day.day - monthrange(day.year, day.month)[1]}


def _expected(times: Sequence[int], place: int, cadence: int) -> int:
    """After the usual gap, or after the pause that came at this time of the week, as over a night or a weekend."""
    last, pauses = times[place], []
    for shift in range(WEEK, WEEKS * WEEK + 1, WEEK) if cadence < WEEK else ():
        following = bisect_right(times, last + cadence // 2 - shift, 0, place + 1)
        if 0 < following <= place:
            pauses.append(times[following] + shift - last)
    if pauses or cadence >= WEEK:
        return last + max(cadence, median_high(pauses or [0]))
    # In its first week, a dataset may yet prove to rest at weekends.
    expected = last + max(new - old for old, new in pairwise(times[: place + 1]))
    days = {weekday(each) for each in times[: place + 1]}
    while is_weekend(expected) and weekday(expected) not in days:
        expected += DAY
    return expected
