"""A field's own tags, and those that it inherits over direct edges that do not mask."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import is_masking
from graph_lineage.model.tags import Tag
from graph_lineage.model.time import At
from graph_lineage.services.lineage.closure import Closures
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.nodes import is_past
from graph_lineage.services.lineage.walker import Direction, Hop


class Inherited(NamedTuple):
    tag: Tag
    origin: FieldView


def own_tags(session: ReadSession, view: DatasetView, instant: int) -> dict[FieldView, list[Tag]]:
    def load(_: object) -> dict[DatasetView, dict[FieldView, list[Tag]]]:
        found: dict[FieldView, list[Tag]] = {}
        for tag in chain(*session.describer.tags(view, instant)):
            if tag.field:
                found.setdefault(view.field(tag.field), []).append(tag)
        return {view: found}

    return session.cached_for_query(("own tags", instant), [view], load)[view]


def carries_tags(hop: Hop) -> bool:
    return not is_masking(hop.flow.transformations)


def holders(fields: Iterable[FieldView]) -> set[FieldView]:
    """A tag passes through the rows that a staging table had, and does not stay on it."""
    return {shown(field) for field in fields if not is_past(field)}


def inherited_tags(
    session: ReadSession, fields: Iterable[FieldView], instant: int
) -> Mapping[FieldView, list[Inherited]]:
    """For these fields, and any asked about earlier in the query."""
    return session.cached_for_query(("inherited tags", instant), fields, lambda it: _inherited(session, it, instant))


def _inherited(session: ReadSession, fields: list[FieldView], instant: int) -> dict[FieldView, list[Inherited]]:
    wanted: dict[FieldView, list[Inherited]] = {field: [] for field in fields}
    closures = Closures(session, At(instant))
    upstream = {field.dataset for field in closures.of(wanted, Direction.BACKWARD, carries_tags)}
    session.describer.load_tags(upstream, instant)
    tagged = {field: tags for view in upstream for field, tags in own_tags(session, view, instant).items()}
    closure = closures.of(tagged, Direction.FORWARD, lambda hop: hop.far.dataset in upstream and carries_tags(hop))
    for origin in sorted(tagged, key=lambda field: field.sort_key):
        session.time_left()
        reached, seen = [origin], {origin}
        for field in reached:
            further = {hop.far for hop in closure[field]} - seen
            seen |= further
            reached += further
        for field in wanted.keys() & holders(seen) - {origin}:
            wanted[field] += (Inherited(tag, origin) for tag in tagged[origin])
    return wanted


def place_of(field: FieldView) -> tuple[str, str, str]:
    """Where it comes in a list of fields."""
    return (*field.dataset.name, field.name)
