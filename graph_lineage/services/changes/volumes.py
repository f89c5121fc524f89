"""Writes, and counts by quality checks, whose volume is odd."""

from bisect import bisect_left
from collections.abc import Iterator

from graph_lineage.graph.read_outcomes import Write
from graph_lineage.model.dataset import DatasetView
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.series import Series, by_job
from graph_lineage.services.changes.volume_rule import MOST_REPEATS, VolumeSeries, has_step


def odd_volumes(scope: Scope, series: Series) -> Iterator[Change]:
    """Each job has a history of its own in each dataset."""
    since: dict[DatasetView, int] = {}
    for view, writes in series.by_job():
        if any(len(volumes) < len(writes) or has_step(volumes) for _, _, volumes in _measures(writes)):
            since[view] = min(writes[0].time, since.get(view, writes[0].time))
    for view, longer in series.longer(since).items():
        for each in by_job(longer):
            for unit, writes, volumes in _measures(each):
                yield from _changes(scope, view, unit, writes, volumes)


def _measures(writes: list[Write]) -> Iterator[tuple[str, list[Write], list[int]]]:
    """Rows where a write gives them, and else bytes."""
    rows = [(each, each.rows) for each in writes if each.rows is not None and each.rows >= 0]
    sizes = [(each, each.bytes) for each in writes if each.rows is None and each.bytes is not None and each.bytes >= 0]
    for unit, pairs in (("rows", rows), ("bytes", sizes)):
        if pairs:
            yield unit, [write for write, _ in pairs], [volume for _, volume in pairs]


def _changes(scope: Scope, view: DatasetView, unit: str, writes: list[Write], volumes: list[int]) -> Iterator[Change]:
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
