"""Datasets that have no lineage at some time because every run that wrote them failed."""

from collections import Counter
from collections.abc import Collection

from graph_lineage.graph.read_blind_spots import only_failures, unwritten_outputs
from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import When


def failed_writes(
    session: ReadSession, views: Collection[DatasetView], when: When, *, backward: bool
) -> dict[DatasetView, Counter[str]]:
    """Backward, among these datasets. Forward, among those that they were read for. Each with its failures by job."""
    if not backward:
        outputs = unwritten_outputs(session, views, when)
        ids = [each for view in views for each in outputs[view]]
        named = session.datasets(ids)
        views = {named[each] for each in ids}
    counting = writes(session, views, when)
    unwritten = [view for view in views if not any(counting[view])]
    failures = only_failures(session, unwritten, when)
    return {view: failures[view] for view in unwritten if failures[view]}
