"""The events behind a dataset's grants."""

from collections.abc import Iterable, Mapping

from graph_lineage.graph.arrival_properties import arrival_from
from graph_lineage.graph.datetimes import from_text
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.arrivals import GrantEvent
from graph_lineage.model.dataset import DatasetView


def load_grant_events(session: ReadSession, views: Iterable[DatasetView]) -> Mapping[DatasetView, list[GrantEvent]]:
    """Under any of its names, oldest first. Of those of one instant, the one to show comes last."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, list[GrantEvent]]:
        by_member = {member: view for view in missing for member in view.members}
        found: dict[DatasetView, set[GrantEvent]] = {view: set() for view in missing}
        for member, time, roles, *arrival in session.read("read/grant_events", ids=list(by_member)):
            found[by_member[member]].add(GrantEvent(from_text(time), arrival_from(*arrival), tuple(roles or ())))
        return {view: sorted(events) for view, events in found.items()}

    return session.cached("grant events", views, load)
