"""Datasets whose next write did not come in time."""

from bisect import bisect_left
from collections.abc import Collection, Iterator

from graph_lineage.graph.read_history import History, StoredInterval, history
from graph_lineage.graph.read_outcomes import Write
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import FOREVER, format_instant
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.overdue_rule import late_writes, long_gaps
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.series import Series
from graph_lineage.util.clock import MINUTE


def overdue_writes(scope: Scope, series: Series, streamed: Collection[str]) -> Iterator[Change]:
    """`streamed`: the ids of the datasets that a stream is still writing."""
    since: dict[DatasetView, int] = {}
    for view, writes in series.recent.items():
        if writes and not any(member in streamed for member in view.members):
            times, first, now = _times(scope, writes)
            if (place := next(long_gaps(times, first, now), None)) is not None:
                since[view] = times[place]
    drops = history(scope.session, History.DROPS, since, scope.window.end)
    for view, writes in series.longer(since).items():
        yield from _changes(scope, view, writes, drops[view])


def _times(scope: Scope, writes: list[Write]) -> tuple[list[int], int, int]:
    """The distinct times, the place of the last before the window, and until when a write could have come."""
    times = sorted({each.time for each in writes})
    return times, max(0, bisect_left(times, scope.window.start) - 1), min(scope.now, scope.window.end)


def _changes(scope: Scope, view: DatasetView, writes: list[Write], drops: list[StoredInterval]) -> Iterator[Change]:
    """A dataset that was dropped is expected no more."""
    times, first, now = _times(scope, writes)
    by_time = {each.time: each for each in writes}
    for late in late_writes(times, first, now):
        last = by_time[times[late.last]]
        dropped = min((each.start for each in drops if each.end > late.deadline), default=FOREVER)
        if dropped > late.deadline:
            written, expected = (format_instant(each - each % MINUTE) for each in (last.time, late.expected))
            yield Change(
                ChangeKind.OVERDUE,
                late.deadline,
                (last.member, last.run),
                f"{view.name.name} was not written in time: after {written}, a write was due at about {expected}.",
                view,
                job=last.job,
                before=format_instant(last.time),
                after=None if late.written is None else format_instant(late.written),
                due=late.expected,
                ended=scope.known(min(FOREVER if late.written is None else late.written, dropped)),
            )
