"""Datasets that were dropped or renamed away, and sources that were detached."""

from collections.abc import Iterator

from graph_lineage.graph.read_catalog import sources_by_namespace
from graph_lineage.graph.read_history import History, StoredInterval, Touched, history
from graph_lineage.model.catalog import Source
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import ALL_TIME, FOREVER
from graph_lineage.services.access.sources import source_of
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.lineage.renames import renames_of
from graph_lineage.util.clock import HOUR, MINUTE

REPLACED_WITHIN = 10 * MINUTE
"""A dataset that is made again so soon was only being replaced."""
SCRATCH_LIFE = 12 * HOUR
"""The drop of a dataset that came back so shortly before repeats the drop before."""


def drops(scope: Scope) -> Iterator[Change]:
    """A name that is dropped or renamed away again and again, as a scratch table is, gives one change with a count."""
    session, views = scope.session, scope.candidates(Touched.DROPPED)
    intervals = history(session, History.DROPS, views, scope.window.end)
    renames = renames_of(session, (view for view in views if intervals[view]), ALL_TIME, backward=False)
    for view in views:
        renamed: dict[str, list[StoredInterval]] = {}
        dropped: list[list[StoredInterval]] = []
        for held in intervals[view]:
            spans = ((it.runs.first_started, it.runs.last_ended, it.output) for it in renames.get(view, ()))
            new_name = max(((first, it) for first, last, it in spans if first <= held.start <= last), default=None)
            if held.end - held.start < REPLACED_WITHIN:
                continue
            if new_name:
                renamed.setdefault(new_name[1], []).append(held)
            elif dropped and held.start - dropped[-1][-1].end < SCRATCH_LIFE:
                dropped[-1].append(held)
            else:
                dropped.append([held])
        yield from (_dropped(scope, view, times, None) for times in dropped)
        for new_id, times in renamed.items():
            yield _dropped(scope, view, times, session.datasets([new_id])[new_id])


def _dropped(scope: Scope, view: DatasetView, times: list[StoredInterval], new_name: DatasetView | None) -> Change:
    name = view.name.name
    return Change(
        ChangeKind.DATASET_DROPPED,
        times[0].start,
        (times[0].member,),
        f"{name} was renamed to {new_name.name.name}." if new_name else f"{name} was dropped.",
        view,
        before=name if new_name else None,
        after=new_name.name.name if new_name else None,
        count=len(times),
        repeated=times[-1].start if times[1:] else None,
        ended=scope.known(times[-1].end),
    )


def detachments(scope: Scope) -> Iterator[Change]:
    """Asked for some datasets, each names those of them that the source held."""
    session = scope.session
    for source in (each for sources in sources_by_namespace(session).values() for each in sources):
        for time, back in _detached(source):
            if not (scope.holds(time) or (scope.standing and time < scope.window.start < back)):
                continue
            asked = (view for view in scope.datasets or () if view.first_seen < time)
            views = sorted((it for it in asked if source_of(session, it, time - 1) is source), key=lambda it: it.name)
            yield Change(
                ChangeKind.SOURCE_DETACHED,
                time,
                (source.namespace, source.name),
                f"The source {source.name} of {source.namespace} was detached.",
                views[0] if views else None,
                before=source.name,
                ended=scope.known(back),
                others=tuple(views[1:]),
            )


def _detached(source: Source) -> Iterator[tuple[int, int]]:
    """When it was detached, and when it came back."""
    ends = {each.end for each in source.attachments} | {source.first_declared or FOREVER}
    for end in sorted(ends - {FOREVER}):
        if source.is_attached(end - 1) and not source.is_attached(end):
            yield end, min((each.start for each in source.attachments if each.start > end), default=FOREVER)
