"""What the rules for volume and lateness share: the same time in earlier weeks."""

from bisect import bisect_left
from collections.abc import Sequence

from graph_lineage.util.clock import DAY, HOUR, WEEK

WEEKS = 3
"""How many earlier weeks a write is compared with."""
_THURSDAY = 3


def same_time_earlier(times: Sequence[int], instant: int, before: int) -> list[int]:
    """For each earlier week, the place of the time nearest to the instant, if any lies within half a day.

    Only the first `before` of the sorted `times` count. The latest week comes first.
    """
    places = []
    for week in range(1, WEEKS + 1):
        wanted = instant - week * WEEK
        after = bisect_left(times, wanted, 0, before)
        near = [(abs(times[place] - wanted), place) for place in (after - 1, after) if 0 <= place < before]
        if near and min(near)[0] < 12 * HOUR:
            places.append(min(near)[1])
    return places


def weekday(instant: int) -> int:
    """In UTC, and 0 for Monday."""
    return (instant // DAY + _THURSDAY) % 7


def is_weekend(instant: int) -> bool:
    return weekday(instant) >= 5
