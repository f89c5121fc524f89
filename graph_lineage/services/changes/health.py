"""What is wrong with a dataset at an instant."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import FOREVER, Window
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.feed import find, scope_of

_KINDS = (ChangeKind.RUN_FAILED, ChangeKind.ASSERTION_FAILED, ChangeKind.VOLUME_CHANGED, ChangeKind.OVERDUE)


def load_health(
    session: ReadSession, views: Iterable[DatasetView], instant: int = FOREVER
) -> Mapping[DatasetView, list[Change]]:
    """For each, the failures, odd volumes and lateness that had not been put right by then. Newest first."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, list[Change]]:
        found: dict[DatasetView, list[Change]] = {view: [] for view in missing}
        scope = scope_of(session, Window(), datasets=missing, kinds=_KINDS, standing=True)
        # With no instant, events from a clock that runs ahead count too.
        window = Window(scope.now, FOREVER) if instant == FOREVER else Window(instant, instant + 1)
        for change in find(replace(scope, window=window)):
            for view in change.datasets if change.ended is None else ():
                found.get(view, []).append(change)
        return found

    return session.cached_for_query(("health", instant), views, load)
