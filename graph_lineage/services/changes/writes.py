"""The changes that completed runs show: other SQL, an odd volume, and a write that is overdue."""

from collections.abc import Collection, Iterator

from graph_lineage.graph.read_blind_spots import jobs_without_outputs
from graph_lineage.graph.read_history import Touched, touched
from graph_lineage.graph.read_outcomes import Write, applied_mappings, completed_writes, counted_rows
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import DAWN, FOREVER, Window
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.overdue import overdue_writes
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.series import Series
from graph_lineage.services.changes.sql import run_sql_changes
from graph_lineage.services.changes.volumes import odd_volumes


def write_changes(scope: Scope) -> Iterator[Change]:
    session, window = scope.session, scope.window
    # A dataset may be overdue however long ago it was last written.
    since = DAWN if ChangeKind.OVERDUE in scope.kinds else window.start
    views = touched(session, Touched.WRITTEN, Window(since, window.end)) if scope.datasets is None else scope.datasets
    mappings = applied_mappings(session, views)

    def load(wanted: Collection[DatasetView], span: Window, earlier: int) -> list[Write]:
        members = {member for view in wanted for member in view.members}
        return completed_writes(session, (each for each in mappings if each.output in members), span, earlier)

    series = Series(load, views, window)
    if ChangeKind.SQL_CHANGED in scope.kinds:
        yield from run_sql_changes(scope, series.by_job())
    if ChangeKind.OVERDUE in scope.kinds and (scope.standing or window.start <= scope.now):
        yield from overdue_writes(scope, series, {it.output for it in mappings if it.runs.open_since < window.end})
    if ChangeKind.VOLUME_CHANGED in scope.kinds:
        yield from odd_volumes(scope, series)
        yield from _odd_counts(scope)


def _odd_counts(scope: Scope) -> Iterator[Change]:
    """The row counts of quality checks, for datasets whose writers give no volume."""
    session = scope.session
    checks = jobs_without_outputs(session, scope.candidates(Touched.CHECKED))

    def load(wanted: Collection[DatasetView], span: Window, earlier: int) -> list[Write]:
        views = set(wanted)
        return counted_rows(session, {job for view, job in checks if view in views}, span, earlier)

    for change in odd_volumes(scope, Series(load, {view for view, _ in checks}, scope.window)):
        mappings = applied_mappings(session, change.datasets)
        last = completed_writes(session, mappings, Window(change.time, min(change.time + 1, FOREVER)), 1)
        if not (last and last[-1].is_measured):
            yield change
