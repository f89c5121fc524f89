"""The feed of changes, as alerts need it."""

from collections.abc import Collection, Sequence

from graph_lineage.alerts.matching import Matcher
from graph_lineage.graph.read_pages import DatasetFilter, every_dataset
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import Window
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.feed import find, scope_of
from graph_lineage.services.changes.removals import REPLACED_WITHIN


def candidates(
    session: ReadSession,
    matchers: Sequence[Matcher],
    window: Window,
    now: int,
    sensitive_tags: Collection[str],
    *,
    overdue: bool,
) -> list[Change]:
    """One read for all the rules, of only their kinds and, if each names a dataset, only their datasets."""
    scopes = [each.datasets for each in matchers]
    datasets = None if None in scopes else {view for scope in scopes for view in scope or ()}
    kinds = {kind for each in matchers for kind in each.kinds if overdue or kind is not ChangeKind.OVERDUE}
    found = find(scope_of(session, window, datasets=datasets, kinds=kinds, sensitive_tags=sensitive_tags, now=now))
    return [
        _with_datasets(session, change) if change.kind is ChangeKind.SOURCE_DETACHED else change
        for change in found
        # Until then, the feed cannot tell a drop from the first half of a replacement.
        if change.kind is not ChangeKind.DATASET_DROPPED or change.time + REPLACED_WITHIN <= now
    ]


def _with_datasets(session: ReadSession, detachment: Change) -> Change:
    """The feed names only those of a source's datasets that it was asked about."""
    namespace, _name = detachment.subject
    instant = Window(detachment.time, detachment.time + 1)
    datasets = every_dataset(session, DatasetFilter(namespace=namespace))
    found = find(scope_of(session, instant, datasets=datasets, kinds=[detachment.kind]))
    return next((each for each in found if each.id == detachment.id), detachment)
