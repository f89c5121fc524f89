"""How each field of a changed dataset differs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from graph_lineage.graph.read_lineage import Links
from graph_lineage.graph.read_sql import stated_sql
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import FOREVER, NOW
from graph_lineage.services.access.columns import fields_held
from graph_lineage.services.check.breaks import Removals
from graph_lineage.services.check.comparison import Comparison, in_force


class DifferenceKind(Enum):
    ADDED = "ADDED"
    REMOVED = "REMOVED"
    TYPE = "TYPE"
    LINEAGE = "LINEAGE"
    SQL = "SQL"


class Difference(NamedTuple):
    field: FieldView
    kind: DifferenceKind
    before: str = ""
    after: str = ""
    """Types."""


_Derivations = defaultdict[FieldView | DatasetView, set[tuple[FieldView, object]]]
"""By field, each source with its transformations. Under a dataset, the keys of its whole writes."""


def differences(change: Comparison, removals: Removals) -> list[Difference]:
    """A new dataset has none."""
    found = [Difference(field, DifferenceKind.REMOVED) for fields in removals.gone.values() for field in fields]
    views = [it for it in change.changed if change.earlier(it) and not change.after.describer.is_dropped(it)]
    held = fields_held(change.after, views, FOREVER)
    gone = {field for fields in removals.gone.values() for field in fields}
    # A mapping's id is a hash of its lineage, so where the ids are the same there is nothing to read.
    rewritten = [it for it in views if _ids(change.writes_before(it)) != _ids(in_force(change.after, [it]))]
    old = _derivations(change, change.before, [each for it in rewritten for each in change.earlier(it)], gone)
    new = _derivations(change, change.after, rewritten, gone)
    for view in views:
        before = set(change.fields_before(view)) - gone
        kept = [it for it in held[view] if it in before]
        own = [
            *(Difference(it, DifferenceKind.ADDED) for it in held[view] if it not in before and it not in gone),
            *_retyped(change, view, kept),
            *(Difference(it, DifferenceKind.LINEAGE) for it in kept if (old[it], old[view]) != (new[it], new[view])),
        ]
        found += own if own or view in removals.gone else _edited(change, view, kept)
    return sorted(found, key=lambda it: (it.field.sort_key, it.kind.value))


def _ids(mappings: Iterable[StoredMapping]) -> set[str]:
    return {each.id for each in mappings}


def _edited(change: Comparison, view: DatasetView, kept: list[FieldView]) -> list[Difference]:
    """A constant or an operator leaves no mark on the edges, so any field of an edited statement may differ."""
    old_sql = stated_sql(change.before, old_writes := change.writes_before(view), NOW)
    new_sql = stated_sql(change.after, new_writes := change.new_writes(view), NOW)
    known = {_words(old_sql[each].query) for each in old_writes} - {""}
    edited = [each for each in new_writes if known and _words(new_sql[each].query) not in {"", *known}]
    written = {field for each in edited for field in list(map(view.field, each.targets)) or kept}
    return [Difference(it, DifferenceKind.SQL) for it in kept if it in written]


def _words(sql: str) -> str:
    return " ".join(sql.split())


def _retyped(change: Comparison, view: DatasetView, fields: Iterable[FieldView]) -> Iterator[Difference]:
    earlier = change.earlier(view)
    for field in fields:
        old = next(filter(None, (each.field(field.name).type for each in earlier)), "")
        if old and field.type and old.casefold() != field.type.casefold():
            yield Difference(field, DifferenceKind.TYPE, old, field.type)


def _derivations(
    change: Comparison, session: ReadSession, views: list[DatasetView], gone: set[FieldView]
) -> _Derivations:
    """Without the sources that go: to lose one is a break, and no change of the reader's own."""
    nodes = [node for view in views for key in view.catalog.names for node in view.field(key).node_ids]
    nodes += (member for view in views for member in view.members)
    links = Links(session, NOW).of_fields(nodes, backward=True)
    later = change.after.datasets(
        {it.id for node in nodes for link in links[node] for it in (link.source.dataset, link.output)}
    )
    found = _Derivations(set)
    for link in (link for node in nodes for link in links[node]):
        source, output = later[link.source.dataset.id].field(link.source.name), later[link.output.id]
        if source not in gone:
            found[output.field(link.target.name) if link.target else output].add((source, link.flow.transformations))
    return found
