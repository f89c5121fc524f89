"""A field's own tags, and those that it inherits over direct edges that do not mask."""

from collections.abc import Iterable
from typing import NamedTuple

import orjson

from graph_lineage.graph.read_catalog import every_dataset
from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timing import mappings_in_force
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import is_masking
from graph_lineage.model.tags import PROPERTY, TAG, Tag
from graph_lineage.model.time import At, instant_of
from graph_lineage.services.lineage.closure import Closures
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.walker import Direction, Hop

_ANNOTATED = "USER"
"""The source of a tag that a person put on a field."""


class Inherited(NamedTuple):
    tag: Tag
    origin: FieldView


def own_tags(session: ReadSession, view: DatasetView, instant: int) -> dict[FieldView, list[Tag]]:
    held: dict[DatasetView, dict[FieldView, list[Tag]]] = session.held.setdefault(("own tags", instant), {})
    if view not in held:
        held[view] = {}
        for tag in (*session.describer.tags(view, instant), *annotated_tags(view, instant)):
            if tag.field:
                held[view].setdefault(view.field(tag.field), []).append(tag)
    return held[view]


def annotated_tags(view: DatasetView, instant: int) -> Iterable[Tag]:
    tags = set()
    for place, (stamped, _) in view.record.notes.items():
        spelling, kind, key = orjson.loads(place)
        field = view.field(spelling)
        if kind == TAG and (kind, key) in view.notes[field.key] and instant_of(stamped) <= instant:
            tags.add(Tag(key, "", _ANNOTATED, field.name))
    return sorted(tags)


def properties(field: FieldView) -> dict[str, object]:
    noted = field.dataset.notes.get(field.key, {})
    return {key: value for (kind, key), value in sorted(noted.items()) if kind == PROPERTY}


def _carries_tags(hop: Hop) -> bool:
    return not is_masking(hop.flow.transformations)


def inherited_tags(session: ReadSession, fields: Iterable[FieldView], instant: int) -> dict[FieldView, list[Inherited]]:
    """For these fields, and any asked about earlier in the query."""
    held: dict[FieldView, list[Inherited]] = session.held.setdefault(("inherited tags", instant), {})
    wanted: dict[FieldView, list[Inherited]] = {field: [] for field in fields if field not in held}
    if not wanted:
        return held
    closures = Closures(session, At(instant))
    upstream = {field.dataset for field in closures.of(wanted, Direction.BACKWARD, _carries_tags)}
    session.describer.load_tags(upstream)
    tagged = {field: tags for view in upstream for field, tags in own_tags(session, view, instant).items()}
    closure = closures.of(tagged, Direction.FORWARD, lambda hop: hop.far.dataset in upstream and _carries_tags(hop))
    for origin in sorted(tagged, key=lambda field: field.sort_key):
        session.time_left()
        reached, seen = [origin], {origin}
        for field in reached:
            further = {hop.far for hop in closure[field]} - seen
            seen |= further
            reached += further
        for field in wanted.keys() & set(map(shown, seen)) - {origin}:
            wanted[field] += (Inherited(tag, origin) for tag in tagged[origin])
    held.update(wanted)
    return held


def tagged_fields(
    session: ReadSession, key: str, value: str | None, instant: int, *, inherited: bool
) -> list[FieldView]:
    """By name. A dropped dataset still passes its tags on, but its own fields are left out."""
    views = [view for view in every_dataset(session) if view.tag_ids or view.record.notes]
    session.describer.load_tags(views)
    found: Iterable[FieldView] = [
        field
        for view in views
        for field, tags in own_tags(session, view, instant).items()
        if any(tag.key == key and value in (None, tag.value) for tag in tags)
    ]
    if inherited:
        found = Closures(session, At(instant)).of(found, Direction.FORWARD, _carries_tags)
    fields = set(map(shown, found))
    in_force = mappings_in_force(session, {field.dataset for field in fields}, At(instant))
    return sorted((field for field in fields if not in_force[field.dataset].dropped), key=lambda field: field.sort_key)
