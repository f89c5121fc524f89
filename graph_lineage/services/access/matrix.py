"""Every role against every field, for a dataset or a namespace."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from graph_lineage.graph.read_grant_events import load_grant_events
from graph_lineage.graph.read_pages import DatasetFilter, every_dataset
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.arrivals import Arrival
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import NotFound
from graph_lineage.model.grants import Grant
from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import FOREVER
from graph_lineage.model.visibility import Visibility
from graph_lineage.services.access.columns import fields_held
from graph_lineage.services.access.evidence import last_grant_event
from graph_lineage.services.access.visibility import is_knowable, load_visibility, visibility
from graph_lineage.services.lineage.lookup import require_dataset


class Matrix:
    def __init__(self, session: ReadSession, name: DatasetName, instant: int) -> None:
        """With an empty name, of every dataset that the namespace held at the instant."""
        self._session, self._instant = session, instant
        self._views = [require_dataset(session, name)] if name.name else self._held_in(name.namespace)
        load_visibility(session, self._views, instant)
        self._fields = fields_held(session, self._views, instant)
        self.roles = sorted({grant.role for view in self._views for grant in session.describer.grants(view, instant)})

    def _held_in(self, namespace: str) -> list[DatasetView]:
        views = list(every_dataset(self._session, DatasetFilter(namespace=namespace))) if namespace else []
        if not views:
            raise NotFound(f"no dataset is in namespace {namespace[:200]!r}")
        describer, instant = self._session.describer, self._instant
        describer.load_states(views, instant)
        return [view for view in views if view.first_seen <= instant and not describer.is_dropped(view, instant)]

    def __len__(self) -> int:
        return sum(len(self._fields[view]) for view in self._views)

    def rows(self) -> Iterator[tuple[FieldView, list[Visibility]]]:
        """Each field, with a cell for each of `roles`."""
        for view in self._views:
            self._session.time_left()
            yield from self._rows_of(view)

    @cached_property
    def arrivals(self) -> dict[DatasetView, Arrival]:
        """By dataset, of the last event that bore on its grants by then."""
        session, instant = self._session, self._instant
        load_grant_events(session, self._views)
        last = {view: last_grant_event(session, view, instant) for view in self._views}
        return {view: event.arrival for view, event in last.items() if event}

    def _rows_of(self, view: DatasetView) -> Iterable[tuple[FieldView, list[Visibility]]]:
        describer, instant = self._session.describer, self._instant
        fields = self._fields[view]
        if not is_knowable(self._session, view, instant):
            return ((field, [Visibility.UNKNOWN] * len(self.roles)) for field in fields)
        granted = {grant.role for grant in describer.grants(view, instant)}
        by_role = [
            describer.effective_access(view, [role], instant) if role in granted else None for role in self.roles
        ]
        return ((field, [it.of(field.key) if it else Visibility.HIDDEN for it in by_role]) for field in fields)


def grant_instant(grant: Grant, asked: int) -> int:
    """The instant of the grant that is nearest to the one asked about."""
    return max(grant.since, asked if grant.until == FOREVER else min(asked, grant.until - 1))


def load_granted_fields(session: ReadSession, views: Collection[DatasetView], instant: int) -> None:
    load_visibility(session, views, instant)
    fields_held(session, views, instant)


def granted_fields(
    session: ReadSession, view: DatasetView, role: str, instant: int
) -> list[tuple[FieldView, Visibility]]:
    """One role's column of a dataset's matrix."""
    return [(it, visibility(session, it, [role], instant)) for it in fields_held(session, [view], instant)[view]]
