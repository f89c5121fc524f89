"""Fields that were added, removed or given another type."""

from collections.abc import Iterator
from itertools import pairwise

from graph_lineage.graph.read_history import Touched, column_types
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.column_types import best_known, same_type
from graph_lineage.services.changes.schema_history import SchemaVersion, schema_history
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.streaks import is_in_turn

_Types = dict[FieldView, str]


def schema_changes(scope: Scope) -> Iterator[Change]:
    """A dataset's first schema is no change. Nor are those that its writers state in turn."""
    views = scope.candidates(Touched.SCHEMA)
    schemas = schema_history(scope.session, views, scope.window.end)
    changed = [view for view in views if any(scope.holds(each.start) for each in schemas[view][1:])]
    types = column_types(scope.session, {each.schema for view in changed for each in schemas[view]})
    for view in changed:
        before, stated = _Types(), _Types()
        steps = list(pairwise(each.schema for each in schemas[view]))
        for place, version in enumerate(schemas[view], -1):
            after = {view.field(name): kind for name, kind in types[version.schema].items()}
            if not version.by_rename:
                after, stated = _updated(before, stated, after), after
            if place >= 0 and scope.holds(version.start) and not is_in_turn(steps, place):
                yield from _differences(view, version, before, after)
            # A schema that leaves out a type, or its size, must not hide a change from the one before to the next.
            before = {field: best_known(before.get(field, ""), kind) for field, kind in after.items()}


def _updated(current: _Types, old: _Types, new: _Types) -> _Types:
    """Only what differs between two stated schemas counts: readers add to the last one, even after a rename."""
    kept = {field: kind for field, kind in current.items() if field in new or field not in old}
    return kept | {field: kind for field, kind in new.items() if old.get(field) != kind}


def _differences(view: DatasetView, schema: SchemaVersion, before: _Types, after: _Types) -> Iterator[Change]:
    def change(kind: ChangeKind, field: FieldView, message: str) -> Change:
        old, new = before.get(field) or None, after.get(field) or None
        return Change(kind, schema.start, (schema.member, field.key), message, view, field, before=old, after=new)

    name = view.name.name
    for field in _only_in(after, before):
        yield change(ChangeKind.FIELD_ADDED, field, f"{name} gained the field {field.name}.")
    for field in _only_in(before, after):
        yield change(ChangeKind.FIELD_REMOVED, field, f"{name} lost the field {field.name}.")
    # A struct's type may spell out its children, which have changes of their own.
    structs = _parents(before) & _parents(after)
    for field, old in before.items():
        if old and (new := after.get(field)) and field not in structs and not same_type(old, new):
            yield change(ChangeKind.TYPE_CHANGED, field, f"{field.label} changed from {old} to {new}.")


def _ancestors(field: FieldView) -> list[FieldView]:
    return [field.dataset.field(key) for key in field.dataset.catalog.ancestors(field.key)]


def _parents(schema: _Types) -> set[FieldView]:
    return {parent for field in schema for parent in _ancestors(field)}


def _only_in(ours: _Types, theirs: _Types) -> list[FieldView]:
    """The outermost only. A schema may list a struct without its children, or the children without the struct."""
    parents = _parents(theirs)
    missing = {field for field in ours if field not in theirs and field not in parents}
    hiding = missing | (theirs.keys() - parents)
    return [field for field in missing if hiding.isdisjoint(_ancestors(field))]
