"""The two graphs of a check, and the datasets that differ between them."""

from collections.abc import Collection, Iterable
from functools import cached_property

from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.read_sql import stated_sql
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import FOREVER, NOW
from graph_lineage.services.access.columns import fields_held


class Comparison:
    """Datasets and fields are those of `after`, unless a name says otherwise."""

    def __init__(self, before: ReadSession, after: ReadSession, touched: Collection[str]) -> None:
        self.before, self.after = before, after
        views = after.datasets(touched)
        self.touched = sorted({views[each] for each in touched}, key=lambda view: view.name)
        before.find_datasets(touched)
        earlier = {old for view in self.touched for old in self.earlier(view)}
        self._held_before = fields_held(before, earlier, FOREVER)
        for session, loaded in ((before, earlier), (after, set(self.touched))):
            session.describer.load_schemas(loaded)
            session.describer.load_states(loaded)
            session.describer.load_grants(loaded)
            session.describer.load_tags(loaded)
            stated_sql(session, (each for each in in_force(session, loaded) if each.has_sql), NOW)

    def earlier(self, view: DatasetView) -> list[DatasetView]:
        """What it is in `before`: none if it is new, and several if the change joins them."""
        found = self.before.find_datasets(view.members)
        return list(dict.fromkeys(found[each] for each in view.members if each in found))

    def later(self, old: FieldView) -> FieldView:
        return self.after.datasets([old.dataset.id])[old.dataset.id].field(old.name)

    def fields_before(self, view: DatasetView) -> list[FieldView]:
        """Of a touched dataset. A dropped one had none."""
        present = (old for old in self.earlier(view) if not self.before.describer.is_dropped(old))
        return list(dict.fromkeys(view.field(field.name) for old in present for field in self._held_before[old]))

    def writes_before(self, view: DatasetView) -> list[StoredMapping]:
        return in_force(self.before, self.earlier(view))

    def new_writes(self, view: DatasetView) -> list[StoredMapping]:
        """Those in force that the change states: new ones, and old ones that it states again."""
        known = {each.id: each.runs.last_ended for each in self.writes_before(view)}
        return [each for each in in_force(self.after, [view]) if known.get(each.id) != each.runs.last_ended]

    @cached_property
    def changed(self) -> Collection[DatasetView]:
        """Those of the touched datasets that are new, or differ in their columns, tags, grants, state or writes."""
        return {
            view: None
            for view in self.touched
            if [_state(self.before, old) for old in self.earlier(view)] != [_state(self.after, view)]
            or self.new_writes(view)
        }


def in_force(session: ReadSession, views: Iterable[DatasetView], *, backward: bool = True) -> list[StoredMapping]:
    """The writes into these datasets, or else those that read them."""
    found = writes(session, views := list(views), NOW, backward=backward)
    return list(dict.fromkeys(mapping for view in views for part in found[view] for mapping in part))


def _state(session: ReadSession, view: DatasetView) -> object:
    describer = session.describer
    return (
        (view.members.keys(), view.type, view.catalog.names.keys()),
        (describer.columns(view), describer.tags(view), describer.grants(view)),
        (describer.is_dropped(view), describer.is_governed(view)),
        {each.id for each in in_force(session, [view])},
    )
