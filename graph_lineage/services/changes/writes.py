"""The changes that a dataset's completed writes show: other SQL, an odd volume, and a write that is overdue.

The writes of the window and a few before it are read first. The weeks before are read only where those hint at
something, so a dataset that runs evenly costs little.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator

from graph_lineage.graph.read_history import History, Touched, history, touched
from graph_lineage.graph.read_outcomes import Write, applied_mappings, completed_writes
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, FOREVER, Window, format_instant
from graph_lineage.services.changes.change import DAY, MINUTE, WEEK, Change, ChangeKind
from graph_lineage.services.changes.overdue_rule import late_writes, long_gaps
from graph_lineage.services.changes.rhythm import WEEKS
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.sql import run_sql_changes
from graph_lineage.services.changes.volume_rule import MOST_REPEATS, RECENT_WRITES, VolumeSeries, has_step

_EARLIER_WRITES = MOST_REPEATS + RECENT_WRITES + 2
_LONGER_HISTORY = WEEKS * WEEK + DAY

_Writes = dict[DatasetView, list[Write]]


def write_changes(scope: Scope) -> Iterator[Change]:
    views = scope.datasets
    if views is None:  # A dataset may be overdue however long ago it was last written.
        since = DAWN if ChangeKind.OVERDUE in scope.kinds else scope.window.start
        views = frozenset(touched(scope.session, Touched.WRITTEN, Window(since, scope.window.end)))
    mappings = applied_mappings(scope.session, views)
    writes = _read(scope, views, mappings, scope.window)
    if ChangeKind.SQL_CHANGED in scope.kinds:
        series = [(view, _recent(scope, each)) for view, found in writes.items() for each in _by_job(found)]
        yield from run_sql_changes(scope, series)
    streaming = {each.output for each in mappings if each.runs.open_since < scope.window.end}
    odd = {view: first for view in views if (first := _odd_since(scope, writes[view])) is not None}
    late = {
        view: first
        for view in views
        if streaming.isdisjoint(view.members) and (first := _late_since(scope, writes[view])) is not None
    }
    longer = _read_longer(scope, mappings, [*odd.items(), *late.items()])
    for view in odd:
        for each in _by_job(longer[view]):
            yield from _odd_volumes(scope, view, each)
    history(scope.session, History.DROPS, late, scope.window.end)
    for view in late:
        yield from _overdue(scope, view, longer[view])


def _read(scope: Scope, views: Collection[DatasetView], mappings: Iterable[StoredMapping], window: Window) -> _Writes:
    named = {member: view for view in views for member in view.members}
    found: _Writes = {view: [] for view in views}
    wanted = (each for each in mappings if each.output in named)
    # A run may list one dataset under two names. The last entry stays, so those with a volume come last.
    once = {
        (named[each.member], each.run): each
        for each in sorted(completed_writes(scope.session, wanted, window, _EARLIER_WRITES), key=_is_measured)
    }
    for (view, _), write in sorted(once.items(), key=lambda item: item[1][:2]):
        found[view].append(write)
    return found


def _read_longer(scope: Scope, mappings: list[StoredMapping], wanted: list[tuple[DatasetView, int]]) -> _Writes:
    """Each dataset from some weeks before its instant. Those of one week are read together."""
    earliest = dict(sorted(wanted, key=lambda pair: -pair[1]))
    by_week: dict[int, list[DatasetView]] = {}
    for view, instant in earliest.items():
        by_week.setdefault(instant // WEEK, []).append(view)
    found: _Writes = {}
    for views in by_week.values():
        since = max(DAWN, min(earliest[view] for view in views) - _LONGER_HISTORY)
        found |= _read(scope, views, mappings, Window(since, scope.window.end))
    return found


def _is_measured(write: Write) -> bool:
    return write.rows is not None or write.bytes is not None


def _by_job(writes: list[Write]) -> Iterable[list[Write]]:
    found: dict[str, list[Write]] = {}
    for write in writes:
        found.setdefault(write.job, []).append(write)
    return found.values()


def _recent(scope: Scope, writes: list[Write]) -> list[Write]:
    """Those before these may have holes, as the read takes the last few of each mapping."""
    return writes[max(0, bisect_left(writes, (scope.window.start,)) - _EARLIER_WRITES) :]


def _measures(writes: list[Write]) -> Iterator[tuple[str, list[Write], list[int]]]:
    """Rows where a write gives them, and else bytes."""
    rows = [(each, each.rows) for each in writes if each.rows is not None and each.rows >= 0]
    sizes = [(each, each.bytes) for each in writes if each.rows is None and each.bytes is not None and each.bytes >= 0]
    for unit, pairs in (("rows", rows), ("bytes", sizes)):
        if pairs:
            yield unit, [write for write, _ in pairs], [volume for _, volume in pairs]


def _odd_since(scope: Scope, writes: list[Write]) -> int | None:
    """The time of the first write that has to be judged, if any may be odd."""
    firsts = []
    for each in _by_job(writes) if ChangeKind.VOLUME_CHANGED in scope.kinds else ():
        recent = _recent(scope, each)
        if any(len(volumes) < len(recent) or has_step(volumes) for _, _, volumes in _measures(recent)):
            firsts.append(recent[0].time)
    return min(firsts, default=None)


def _odd_volumes(scope: Scope, view: DatasetView, series: list[Write]) -> Iterator[Change]:
    for unit, writes, volumes in _measures(series):
        times = [each.time for each in writes]
        first = max(0, bisect_left(times, scope.window.start) - MOST_REPEATS)
        for odd in VolumeSeries(times, volumes).odd_volumes(first):
            write, volume, count = writes[odd.first], volumes[odd.first], odd.last - odd.first + 1
            verb = "fell" if volume < odd.usual else "rose"
            lasting = f", and stayed so for {count} runs" if count > 1 else ""
            yield Change(
                ChangeKind.VOLUME_CHANGED,
                write.time,
                (write.member, write.run),
                f"{view.name.name} {verb} from about {odd.usual:,} {unit} to {volume:,}{lasting}.",
                view,
                job=write.job,
                run=write.run,
                before=str(odd.usual),
                after=str(volume),
                count=count,
                repeated=times[odd.last] if count > 1 else None,
                ended=None if odd.recovered is None else times[odd.recovered],
            )


def _times(scope: Scope, writes: list[Write]) -> tuple[list[int], int, int]:
    """The distinct times, the place of the last before the window, and until when a write could have come."""
    times = sorted({each.time for each in writes})
    return times, max(0, bisect_left(times, scope.window.start) - 1), min(scope.now, scope.window.end)


def _late_since(scope: Scope, writes: list[Write]) -> int | None:
    if ChangeKind.OVERDUE not in scope.kinds or not writes or scope.window.start > scope.now:
        return None
    times, first, now = _times(scope, writes)
    return next((times[place] for place in long_gaps(times, first, now)), None)


def _overdue(scope: Scope, view: DatasetView, writes: list[Write]) -> Iterator[Change]:
    """A dataset that was dropped is expected no more."""
    times, first, now = _times(scope, writes)
    drops = history(scope.session, History.DROPS, [view], scope.window.end)[view]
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
                f"{view.name.name} was not written in time: the write of {written} should have been followed by "
                f"one at about {expected}.",
                view,
                job=last.job,
                before=format_instant(last.time),
                after=None if late.written is None else format_instant(late.written),
                ended=scope.known(min(late.written or FOREVER, dropped)),
            )
