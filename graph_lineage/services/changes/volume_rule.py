"""Whether a write's volume is odd, by the writes before it. docs/changes.md outlines the rule."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import exp, inf, log, log1p, sqrt
from statistics import median
from typing import NamedTuple

from graph_lineage.services.changes.seasonality import WEEKS, is_weekend, same_time_earlier, weekday
from graph_lineage.util.clock import WEEK

FEWEST_WRITES = 2
FACTOR = 2
SHORT_HISTORY = 5
SHORT_FACTOR = 10
"""With fewer earlier writes than `SHORT_HISTORY`, nothing is known of the noise."""
NOISE_WIDTH = 6
"""In median steps from one write to the next, which is about as many standard deviations."""
NOISE_WRITES = 20
RECENT_WRITES = 8
MOST_REPEATS = 14
"""A level that has lasted for so many writes is the new normal."""


class Baseline(NamedTuple):
    """Volumes as logarithms."""

    low: float
    high: float
    typical: float
    tolerance: float

    def side(self, level: float, share: float = 1) -> int:
        """-1 if the level lies more than this share of the tolerance below, 1 if above, and else 0."""
        nearest = min(max(level, self.low), self.high)
        one, other = exp(level) - 1, exp(nearest) - 1
        # Small counts vary by chance alone.
        if abs(level - nearest) <= share * self.tolerance or abs(one - other) <= 3 * sqrt(max(one, other, 0)):
            return 0
        return 1 if level > nearest else -1


class OddVolume(NamedTuple):
    """Places in the series."""

    first: int
    last: int
    usual: int
    recovered: int | None
    """The next write, unless there is none. After `MOST_REPEATS` it is normal by definition."""


def has_step(volumes: Sequence[int]) -> bool:
    """A series without one has nothing odd, so its longer history need not be read."""
    return any(max(pair) + 1 > FACTOR * (min(pair) + 1) for pair in pairwise(volumes))


class VolumeSeries:
    def __init__(self, times: Sequence[int], volumes: Sequence[int]) -> None:
        """The writes of one job into one dataset, oldest first."""
        self._times, self._volumes, self._levels = times, volumes, [log1p(each) for each in volumes]

    def odd_volumes(self, first: int) -> Iterator[OddVolume]:
        """Those that begin at this place or later."""
        count = len(self._times)
        starts = {place: judged for place in range(first, count) if (judged := self._judge(place))}
        for start, (side, usual) in starts.items():
            last = start
            while last + 1 < min(count, start + MOST_REPEATS) and last + 1 not in starts:
                if not self._repeats(last + 1, start, side, usual):
                    break
                last += 1
            yield OddVolume(start, last, round(exp(usual.typical) - 1), last + 1 if last + 1 < count else None)

    def _judge(self, place: int) -> tuple[int, Baseline] | None:
        if not has_step(self._volumes[max(0, place - RECENT_WRITES) : place + 1]):
            return None
        usual = self._baseline(place, place)
        if not usual or not (side := usual.side(self._levels[place])):
            return None
        # A level that was odd for the write before is not reported again, whatever the weekly pattern expects.
        level, previous = self._levels[place], self._levels[place - 1]
        weekly = [self._levels[each] for each in same_time_earlier(self._times, self._times[place - 1], place - 1)]
        if weekly and abs(level - previous) <= usual.tolerance < side * (previous - median(weekly)):
            return None
        return side, usual

    def _repeats(self, place: int, start: int, side: int, first: Baseline) -> bool:
        """Judged by the writes before the first odd one, and by half the tolerance."""
        usual = self._baseline(place, start) or first
        return usual.side(self._levels[place], 0.5) == side

    def _baseline(self, place: int, known: int) -> Baseline | None:
        """By the first `known` writes."""
        if known < FEWEST_WRITES:
            return None
        times, levels = self._times, self._levels
        steps = [abs(new - old) for old, new in pairwise(levels[max(0, known - NOISE_WRITES - 1) : known])]
        short = known < SHORT_HISTORY
        tolerance = log(SHORT_FACTOR) if short else max(log(FACTOR), NOISE_WIDTH * median(steps))
        recent = range(max(0, min(bisect_left(times, times[known - 1] - WEEK + 1), known - RECENT_WRITES)), known)
        weekly = same_time_earlier(times, times[place], known)
        if not weekly:
            return self._without_weekly_pattern(place, recent, tolerance)
        typical = median(levels[each] for each in weekly)
        expected = [typical]
        if len(weekly) < WEEKS:
            expected += [median(levels[each] for each in recent), *(levels[each] for each in weekly)]
        if known == place and (shape := [levels[each] - levels[each - 1] for each in weekly if each]):
            # The last write, moved as it usually is at this time of the week. It follows growth and a new level.
            expected.append(levels[place - 1] + median(shape))
        return Baseline(min(expected), max(expected), typical, tolerance)

    def _without_weekly_pattern(self, place: int, recent: range, tolerance: float) -> Baseline:
        """The range of the recent writes. In its first week, a dataset may yet prove quiet or busy at weekends."""
        times, levels, now = self._times, self._levels, self._times[place]
        low, high = min(levels[each] for each in recent), max(levels[each] for each in recent)
        typical = median(levels[each] for each in recent)
        if now - times[0] < WEEK:
            workdays = [levels[each] for each in recent if not is_weekend(times[each])]
            if not is_weekend(now):
                low, high = min(workdays, default=low), high if workdays else inf
            elif all(weekday(times[each]) != weekday(now) for each in recent):
                low, tolerance = 0, max(tolerance, log(SHORT_FACTOR))
        return Baseline(low, high, typical, tolerance)
