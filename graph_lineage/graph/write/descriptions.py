"""Schemas, tags, facets, people's notes and lifecycles, from their timelines to relationships."""

from collections.abc import Iterator
from functools import partial

import orjson

from graph_lineage.graph.write.facets import search_text
from graph_lineage.graph.write.intervals import Fact, IntervalChanges, state_fact
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.fields import field_key
from graph_lineage.model.names import identity, tag_id
from graph_lineage.model.schema import Schema
from graph_lineage.model.statements import Topic
from graph_lineage.model.tags import ANNOTATED, TAG, Tag, decode_tags
from graph_lineage.model.timelines import Interval, Statement, entry_at, intervals_of
from graph_lineage.model.validity import Condition, Kind
from graph_lineage.model.validity.descriptions import Described, Latest
from graph_lineage.model.validity.lifecycle import Lifecycle


def follow_schemas(space: Workspace, intervals: IntervalChanges) -> dict[str, list[Interval]]:
    """By group, the spans in which its schema changed."""
    schemas: dict[str, Described] = {}

    def facts(state: Described) -> Iterator[Fact]:
        if state.content:
            schemas[schema_id := identity("schema", state.dataset, state.content)] = state
            yield Fact("has_schema", state.dataset, schema_id)

    changed = {each.owner: intervals.follow(each, facts) for each in space.timelines.of_topics(Topic.SCHEMA)}
    unsure = [each for each, state in schemas.items() if not space.claims.is_new(state.dataset)]
    for schema_id in schemas.keys() - {row[0] for row in space.execute("read/stored_schemas", ids=unsure)}:
        _create_schema(space, schema_id, schemas[schema_id])
    return changed


def _create_schema(space: Workspace, schema_id: str, state: Described) -> None:
    columns = space.documents.get(state.content, Schema.decode).columns
    space.queue("create_schemas", id=schema_id, name=f"{len(columns)} column{'s' * (len(columns) != 1)}")
    links = [
        {
            "field": space.field_id(column.dataset or state.dataset, column.path),
            "position": position,
            "type": column.type or None,
            "description": column.description or None,
        }
        for position, column in enumerate(columns, start=1)
    ]
    space.queue_alike("link_columns", links, id=schema_id)


def follow_tags(space: Workspace, intervals: IntervalChanges) -> None:
    for topic, facts in ((Topic.TAGS, _dataset_tags), (Topic.NOTE, _notes)):
        for timeline in space.timelines.of_topics(topic):
            intervals.follow(timeline, partial(facts, space))
    for timeline in space.timelines.of_topics(Topic.JOB_TAGS):
        intervals.follow(timeline, partial(_job_tags, space, timeline.owner))


def _tagged(label: str, node_id: str, tag: Tag, *, annotation: bool = False) -> Fact:
    key_id = tag_id(tag.key)
    properties = {
        "value": tag.value or None,
        "tagSource": tag.source or None,
        "annotated": annotation,
        "searchTag": search_text(tag.label),
        "searchText": search_text(tag.key) if annotation else None,
    }
    return Fact(f"{label}_tags", node_id, key_id, (*properties.items(),), ("merge_tags", key_id, tag.key))


def _dataset_tags(space: Workspace, state: Described) -> Iterator[Fact]:
    for tag in space.documents.get(state.content, decode_tags) if state.content else ():
        if tag.field:
            yield _tagged("field", space.field_id(state.dataset, tag.field), tag)
        else:
            yield _tagged("dataset", state.dataset, tag)


def _job_tags(space: Workspace, job_id: str, state: Latest) -> Iterator[Fact]:
    for each in state.statements:
        yield from (_tagged("job", job_id, tag) for tag in space.documents.get(each.content, decode_tags))


def _notes(space: Workspace, state: Latest) -> Iterator[Fact]:
    latest = {field_key(each.author, space.dataset(each.dataset).case_collisions): each for each in state.statements}
    for each in latest.values():
        if not each.content:
            continue
        note, field = space.documents.get(each.content, orjson.loads), space.field_id(each.dataset, each.author)
        if note["kind"] == TAG:
            yield _tagged("field", field, Tag(note["key"], source=ANNOTATED), annotation=True)
        else:
            key_id, text = identity("property", note["key"]), note["value"] if isinstance(note["value"], str) else ""
            properties = {
                "json": orjson.dumps(note["value"]).decode(),
                "searchText": search_text(f"{note['key']} {text}"),
            }
            yield Fact(
                "field_properties", field, key_id, (*properties.items(),), ("merge_properties", key_id, note["key"])
            )


def follow_facets(space: Workspace, intervals: IntervalChanges) -> None:
    for timeline in space.timelines.of_topics(Topic.FACET):
        intervals.follow(timeline, partial(_facet, space, timeline.name.partition("/")[2]))


def _facet(space: Workspace, name: str, state: Latest) -> Iterator[Fact]:
    for each in sorted(state.statements, key=lambda it: it.author == Kind.DEFINED)[-1:]:
        if each.content:
            key_id, text = identity("property", name), space.documents.get(each.content, bytes).decode()
            yield Fact(
                "dataset_properties", each.dataset, key_id, (("json", text),), ("merge_properties", key_id, name)
            )


def follow_lifecycles(space: Workspace, intervals: IntervalChanges) -> None:
    for timeline in space.timelines.of_topics(Topic.LIFECYCLE):
        for span in timeline.refold(Lifecycle.outcome):
            steps = timeline.steps(span)
            holding = intervals_of(((instant, _conditions(state)) for instant, state in steps), span.end)
            barriers = {each for _, state in steps for each in state.barriers if each[0] >= span.start}
            for instant, state in steps:
                # A dataset that is refilled at once was still emptied, for no time at all.
                names = [it.dataset for at, it in state.barriers if at == instant and it.kind != Kind.REPLACED]
                if names and not state.emptied:
                    emptied = state_fact("dataset", names[0], Condition.EMPTIED)
                    holding.setdefault(emptied, []).append(Interval(instant, instant))
            intervals.restate(timeline.id, span, holding, is_new=timeline.is_new)
            _restate_barriers(space, timeline.owner, span, barriers)
    space.timelines.apply()


def _conditions(state: Lifecycle) -> list[Fact]:
    named = ((state.dropped, Condition.DROPPED), (state.emptied, Condition.EMPTIED))
    return [state_fact("dataset", name, condition) for name, condition in named if name]


def _restate_barriers(space: Workspace, owner: str, span: Interval, barriers: set[tuple[int, Statement]]) -> None:
    for topic in Topic.DERIVED:
        for entry in space.timelines.get(owner, topic).entries(span):
            space.timelines.set(owner, topic, entry, present=False)
    for instant, each in barriers:
        space.timelines.set(
            owner, Topic.ENDINGS if each.kind == Kind.DROP else Topic.TRUNCATIONS, entry_at(instant, each)
        )
