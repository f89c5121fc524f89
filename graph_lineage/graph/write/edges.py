"""A mapping's edges: one set of them for each interval in which it is in force."""

from collections import defaultdict
from itertools import zip_longest
from typing import Any

from graph_lineage.graph.datetimes import to_text, validity
from graph_lineage.graph.edge_properties import Route, any_direct, properties_of
from graph_lineage.graph.write.intervals import IntervalChanges
from graph_lineage.graph.write.mappings import MappingChanges, job_name
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import MappingClaims
from graph_lineage.model.lineage import Lineage
from graph_lineage.model.mappings import Mapping
from graph_lineage.model.timelines import Interval
from graph_lineage.model.validity import Flag


def follow_intervals(space: Workspace, intervals: IntervalChanges, mappings: MappingChanges) -> None:
    removed: defaultdict[tuple[str, str], set[Interval]] = defaultdict(set)
    added: defaultdict[tuple[str, str], set[Interval]] = defaultdict(set)
    for stored in intervals.removed:
        if stored.part:
            removed[stored.start, stored.part].add(stored.interval)
    for fact, interval in intervals.added:
        if fact.kind == "in_force":
            added[fact.start, dict(fact.properties)["part"]].add(interval)
    changed = sorted({*removed, *added})
    space.claims.load(mapping_id for mapping_id, _ in changed)
    to_create = []
    for key in changed:
        mapping_id, part = key
        mapping = space.claims.get(mapping_id, MappingClaims).mapping
        old, new = removed[key] - added[key], added[key] - removed[key]
        if mapping.defined and part == Flag.INPUTS:
            _note_in_force(mappings.edit(mapping), old, new)
        to_create += [(mapping_id, mapping, part, each) for each in _move(space, mapping_id, part, old, new)]
    space.claims.load(each for _, it, _, _ in to_create for each in filter(None, (it.output, it.job, *it.inputs)))
    space.documents.load(
        {it.lineage for _, it, part, _ in to_create if it.lineage and part == Flag.FIELDS}, Lineage.decode
    )
    for mapping_id, mapping, part, interval in to_create:
        shared = {"mapping": mapping_id, "job": job_name(space, mapping), **validity(interval)}
        (_create_field_edges if part == Flag.FIELDS else _create_dataset_edges)(space, mapping, shared)


def _note_in_force(claims: MappingClaims, old: set[Interval], new: set[Interval]) -> None:
    held = set(map(Interval, claims.in_force[::2], claims.in_force[1::2])) - old | new
    claims.in_force = [instant for each in sorted(held) if each.start < each.end for instant in each]


def _move(space: Workspace, mapping_id: str, part: str, old: set[Interval], new: set[Interval]) -> list[Interval]:
    """Give the edges of each old interval to a new one, and say which new ones are left without."""
    starts = {each.start for each in old} & {each.start for each in new}
    in_order = (sorted(side, key=lambda each: (each.start not in starts, each)) for side in (old, new))
    left = []
    for before, after in zip_longest(*in_order):
        place = {"mapping": mapping_id, "feeds": part == Flag.INPUTS}
        if before and after:
            space.queue("move_edges", **place, movedFrom=to_text(before.start), **validity(after))
        elif before:
            space.queue("delete_edges", **place, validFrom=to_text(before.start))
        else:
            left.append(after)
    return left


def _create_dataset_edges(space: Workspace, mapping: Mapping, shared: dict[str, Any]) -> None:
    if mapping.run:
        space.queue("create_stream_feeds", run=mapping.run, target=mapping.output, **shared)
    for source in mapping.inputs:
        space.queue("create_feeds", source=source, target=mapping.output, **shared)


def _create_field_edges(space: Workspace, mapping: Mapping, shared: dict[str, Any]) -> None:
    if mapping.renamed_from:
        space.queue_once("create_renames", shared["mapping"])
    routes: defaultdict[tuple[str, str], set[Route]] = defaultdict(set)
    for flow in space.documents.get(mapping.lineage, Lineage.decode).flows if mapping.lineage else ():
        target = space.field_id(mapping.output, flow.target) if flow.target else ""
        route = Route(flow.transformations, flow.approximate or mapping.approximate, flow.inferred or mapping.inferred)
        routes[space.field_id(flow.dataset.id, flow.field), target].add(route)
    alike: defaultdict[tuple[bool, tuple[Route, ...]], list[dict[str, str]]] = defaultdict(list)
    for (source, target), ways in routes.items():
        alike[bool(target), tuple(sorted(ways))].append({"source": source, "target": target or mapping.output})
    for (into_fields, how), pairs in alike.items():
        properties = {"direct": any_direct(how), **properties_of(how)._asdict(), **shared}
        space.queue_alike("create_flows" if into_fields else "create_keys", pairs, **properties)
