"""Keeps the Field nodes of a dataset name in step with the claims about their spellings."""

from collections import defaultdict
from typing import NamedTuple

from graph_lineage.graph.datetimes import to_text
from graph_lineage.graph.write.facets import search_text
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims
from graph_lineage.model.fields import FieldCatalog, field_key
from graph_lineage.model.names import field_id
from graph_lineage.model.statements import Topic
from graph_lineage.model.systems import unquoted
from graph_lineage.model.timelines import Interval

_LONGEST_INDEXED_BYTES = 7_000
"""For a field's name and its dataset's together."""


class _Field(NamedTuple):
    rank: tuple[int, int]
    name: str
    type: tuple[int, str]
    description: tuple[int, str]
    first_seen: int
    last_seen: int

    @property
    def shown(self) -> tuple[object, ...]:
        return self.name, self.type[1], self.description[1], self.first_seen


def _fields(claims: DatasetClaims) -> dict[str, _Field]:
    fields: dict[str, _Field] = {}
    for spelling, each in claims.spellings.items():
        key = field_key(spelling, claims.case_collisions)
        field = _Field(each.rank, spelling, each.type, each.description, *each.seen)
        if rival := fields.get(key):
            field = max(field, rival)._replace(
                type=max(field.type, rival.type),
                description=max(field.description, rival.description),
                first_seen=min(field.first_seen, rival.first_seen),
                last_seen=max(field.last_seen, rival.last_seen),
            )
        fields[key] = field
    return fields


def save_fields(space: Workspace, dataset_id: str, before: DatasetClaims | None) -> list[str]:
    """Gives the keys of the new ones. With no `before`, the graph has none of them."""
    claims = space.dataset(dataset_id)
    old, new = _fields(before) if before else {}, _fields(claims)
    added = [key for key in new if key not in old]
    _create_fields(space, dataset_id, {key: new[key] for key in added})
    _update_fields(space, dataset_id, old, new)
    if added or (before and before.flat != claims.flat):
        _relink_parts(space, dataset_id, _parts(before, old) if before else set(), _parts(claims, new))
    return added


def _create_fields(space: Workspace, dataset_id: str, fields: dict[str, _Field]) -> None:
    claims = space.dataset(dataset_id)
    alike: defaultdict[tuple[bool, int, int], list[dict[str, str | None]]] = defaultdict(list)
    for key, field in fields.items():
        fits = len((claims.name + field.name).encode()) <= _LONGEST_INDEXED_BYTES
        search_name = search_text(unquoted(field.name))  # The same in any spelling, so it is never updated.
        alike[fits, field.first_seen, field.last_seen].append(_row(dataset_id, key, field, searchName=search_name))
    for (fits, first, last), items in alike.items():
        space.changed.add(dataset_id)
        place = {"datasetId": dataset_id, "namespace": claims.namespace, "dataset": claims.name if fits else None}
        space.queue_alike("create_fields", items, **place, firstSeen=to_text(first), lastSeen=to_text(last))


def _update_fields(space: Workspace, dataset_id: str, old: dict[str, _Field], new: dict[str, _Field]) -> None:
    seen_again: defaultdict[int, list[str]] = defaultdict(list)
    for key in old.keys() & new.keys():
        if old[key].shown != (field := new[key]).shown:
            space.changed.add(dataset_id)
            times = {"firstSeen": to_text(field.first_seen), "lastSeen": to_text(field.last_seen)}
            space.queue("update_fields", **_row(dataset_id, key, field, **times))
        elif old[key].last_seen != field.last_seen:
            seen_again[field.last_seen].append(field_id(dataset_id, key))
    for last_seen, ids in seen_again.items():
        space.queue("touch_fields", ids=ids, lastSeen=to_text(last_seen))


def _row(dataset_id: str, key: str, field: _Field, **more: str) -> dict[str, str | None]:
    described = {"type": field.type[1] or None, "description": field.description[1] or None}
    return {"id": field_id(dataset_id, key), "name": field.name, **described, **more}


def _parts(claims: DatasetClaims, fields: dict[str, _Field]) -> set[tuple[str, str]]:
    catalog = FieldCatalog((each.name for each in fields.values()), claims.case_collisions, claims.flat)
    return {(key, parent) for key in catalog.names for parent in catalog.ancestors(key)[:1]}


def _relink_parts(space: Workspace, dataset_id: str, old: set[tuple[str, str]], new: set[tuple[str, str]]) -> None:
    for statement, pairs in (("unlink_parts", old - new), ("link_parts", new - old)):
        for child, parent in pairs:
            space.queue(statement, id=field_id(dataset_id, child), parent=field_id(dataset_id, parent))


def link_reference(space: Workspace, mapping_id: str, dataset_id: str, spelling: str) -> None:
    space.queue("link_references", id=mapping_id, field=space.field_id(dataset_id, spelling))


def has_lost_fields(before: DatasetClaims | None, claims: DatasetClaims) -> bool:
    return before is not None and not _fields(before).keys() <= _fields(claims).keys()


def delete_fields(space: Workspace, dataset_id: str) -> None:
    """For when a field turns out to be two, or none. The timelines then restore all that the fields had."""
    for _, name, mapping_id in space.execute("read/references", ids=[dataset_id]):
        link_reference(space, mapping_id, dataset_id, name)
    touching = space.execute("read/lanes_of_fields", ids=[dataset_id])
    lanes, mappings = [lane.split(" ") for _, lane in touching], list({mapping for mapping, _ in touching})
    space.execute("write/delete_field_edges", ids=mappings)
    space.execute("write/delete_fields_in_force", ids=mappings)
    space.execute("write/delete_schemas", ids=[dataset_id])
    space.execute("write/delete_fields", ids=[dataset_id])
    space.claims.load(owner for owner, _ in lanes)
    described = (Topic.SCHEMA, Topic.TAGS, Topic.NOTE)
    timelines = [each for each in space.timelines.all_of([space.group_of(dataset_id)]) if each.topic in described]
    for timeline in (*timelines, *(space.timelines.get(space.group_of(owner), name) for owner, name in lanes)):
        timeline.invalidate(Interval())
