"""What the graph held about a script's tables at an instant, before this batch."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.names import DatasetName
from graph_lineage.model.schema import Schema
from graph_lineage.model.scripts import Script, Table
from graph_lineage.model.statements import Topic
from graph_lineage.model.systems import is_location
from graph_lineage.model.time import DAWN
from graph_lineage.model.timelines import Interval

MOST_NAMES = 20
"""SQL knows a dataset by its other names only while it has no more than this."""


def with_schemas(space: Workspace, scripts: Sequence[tuple[Script, int]]) -> list[Script]:
    """Each script with the columns and the other names of its tables at its instant."""
    wanted = {(each.name.id, instant) for script, instant in scripts for each in _tables(script)}
    space.claims.load(each for each, _ in wanted)
    groups = {each: space.group_of(each) for each, _ in wanted if not space.claims.is_new(each)}
    space.claims.load(groups.values())
    names = _table_names(space, set(groups.values()))
    space.timelines.fetch(
        (space.timelines.get(groups[each], topic), instant)
        for each, instant in wanted
        if each in groups
        for topic in (Topic.SCHEMA, Topic.CREATED_COLUMNS)
    )

    def completed(tables: tuple[Table, ...], instant: int) -> tuple[Table, ...]:
        return tuple(
            each.completed(*_columns(space, group, instant), names.get(group, ()))
            if (group := groups.get(each.name.id))
            else each
            for each in tables
        )

    sides = ("inputs", "outputs", "unlisted")
    return [
        structs.replace(script, **{side: completed(getattr(script, side), instant) for side in sides})
        for script, instant in scripts
    ]


def _tables(script: Script) -> tuple[Table, ...]:
    return (*script.inputs, *script.outputs, *script.unlisted)


def _table_names(space: Workspace, groups: set[str]) -> dict[str, list[DatasetName]]:
    shared = [each for each in groups if 1 < space.dataset(each).group_size <= MOST_NAMES]
    members = space.execute("read/members", ids=shared)
    space.claims.load(member for _, member in members)
    names: dict[str, list[DatasetName]] = {}
    for group, member in members:
        if not is_location(name := space.dataset(member).dataset_name):
            names.setdefault(group, []).append(name)
    return names


def _columns(space: Workspace, group: str, instant: int) -> tuple[Schema, tuple[str, ...]]:
    """Its schema, and the columns that earlier SQL created it with. SQL of one instant could form a cycle."""

    def state(topic: str, at: int) -> Any:
        return space.timelines.steps(group, topic, Interval(at, at + 1))[0][1]

    def decoded(schema_id: str) -> Schema:
        return space.documents.get(schema_id, Schema.decode) if schema_id else Schema()

    schema = state(Topic.SCHEMA, instant)
    created = state(Topic.CREATED_COLUMNS, instant - 1).statements if instant > DAWN else ()
    return decoded("" if schema.dropped else schema.content), decoded(created[0].content if created else "").top_level
