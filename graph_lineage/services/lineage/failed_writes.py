"""Datasets that have no lineage at some time because every run that wrote them failed."""

from collections.abc import Collection
from typing import NamedTuple

from graph_lineage.graph.read_blind_spots import only_failures, unwritten_outputs
from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import When


class FailedWrites(NamedTuple):
    near: DatasetView
    output: DatasetView
    jobs: list[str]


def failed_writes(
    session: ReadSession, views: Collection[DatasetView], when: When, *, backward: bool
) -> list[FailedWrites]:
    """Backward, into these datasets. Forward, into those that they were read for."""
    pairs = [(view, view) for view in views]
    if not backward:
        outputs = unwritten_outputs(session, views, when)
        named = session.datasets(each for view in views for each in outputs[view])
        pairs = list(dict.fromkeys((view, named[each]) for view in views for each in outputs[view]))
    counting = writes(session, (output for _, output in pairs), when)
    pairs = [(view, output) for view, output in pairs if not any(counting[output])]
    failures = only_failures(session, (output for _, output in pairs), when)
    return [FailedWrites(view, output, sorted(failures[output])) for view, output in pairs if failures[output]]
