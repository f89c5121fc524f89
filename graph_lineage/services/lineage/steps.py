"""The steps inside the jobs that write or read a field."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model import operation_slices
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.operation_json import decode_operations
from graph_lineage.model.operation_slices import Slice, Wanted
from graph_lineage.model.operations import Operation, OperationSet
from graph_lineage.model.time import When
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.nesting import relatives
from graph_lineage.services.lineage.stated_steps import stated_slice, stated_step
from graph_lineage.services.lineage.walker import Direction, Hop, Walker

_BYTES_FOR_EACH_STEP = 100


class FieldUse(NamedTuple):
    """How one write used a field."""

    direction: Direction
    stored: StoredMapping
    slice: Slice
    reported: OperationSet | None
    """The whole set, unless the steps were made up from plain column lineage."""


def operation_sets(session: ReadSession, mappings: Iterable[StoredMapping]) -> dict[StoredMapping, OperationSet]:
    """Of those mappings that came from a `fieldOperations` facet."""

    def load(missing: list[str]) -> dict[str, OperationSet]:
        rows = session.read("read/facets", ids=missing)
        session.count(sum(len(text) for _, text in rows) // _BYTES_FOR_EACH_STEP)
        return {facet_id: decode_operations(text.encode()) for facet_id, text in rows}

    reported = [each for each in mappings if each.has_operations]
    ids = {
        each: it
        for each, linked in zip(reported, session.describer.facet_ids(reported), strict=True)
        for it in linked.values()
    }
    sets = session.cached("operations", ids.values(), load)
    return {each: sets[facet_id] for each, facet_id in ids.items() if facet_id in sets}


def writes_at(
    session: ReadSession, views: Iterable[DatasetView], direction: Direction, when: When, *, fields: bool = True
) -> list[StoredMapping]:
    """Backward, the writes into these datasets. Forward, the writes that read them."""
    views = list(views)
    if direction is Direction.BOTH:
        sides = (Direction.BACKWARD, Direction.FORWARD)
        return list(dict.fromkeys(it for side in sides for it in writes_at(session, views, side, when, fields=fields)))
    found = writes(session, views, when, backward=direction is Direction.BACKWARD)
    return list(
        dict.fromkeys(each for view in views for each in (found[view].fields if fields else found[view].inputs))
    )


def field_uses(
    session: ReadSession, fields: list[FieldView], direction: Direction, when: When, *, indirect: bool = True
) -> Iterator[FieldUse]:
    """One hop from each field. It includes writes that generate or drop the field, which have no edge."""
    for side in (Direction.BACKWARD, Direction.FORWARD) if direction is Direction.BOTH else (direction,):
        sets = operation_sets(session, writes_at(session, (field.dataset for field in fields), side, when))
        hops: dict[FieldView, dict[StoredMapping, list[Hop]]] = {field: {} for field in fields}
        for hop in Walker(session, when, indirect=indirect).step(hops, side):
            hops[hop.near].setdefault(hop.mapping, []).append(hop)
        cut = operation_slices.backward if side is Direction.BACKWARD else operation_slices.forward
        for field in fields:
            # A write that a renamed dataset inherits is known only from the hops.
            for stored in _latest_first(session, {*writes_at(session, [field.dataset], side, when), *hops[field]}):
                session.time_left()
                if stored in sets and (piece := cut(sets[stored], _family(field), indirect=indirect)).operations:
                    yield FieldUse(side, stored, piece, sets[stored])
                elif taken := hops[field].get(stored):
                    yield FieldUse(side, stored, stated_slice(taken, side), None)


def _latest_first(session: ReadSession, mappings: set[StoredMapping]) -> list[StoredMapping]:
    """Ties go by the names of the job and the output, since ids are hashes."""
    jobs = session.jobs(each.job for each in mappings if each.job)
    views = session.datasets(each.output for each in mappings)

    def order(it: StoredMapping) -> tuple[object, ...]:
        job = (jobs[it.job].namespace, jobs[it.job].name) if it.job else ()
        return -it.runs.last_ended, job, views[it.output].name, it.id

    return sorted(mappings, key=order)


def group_by_steps(found: Iterable[FieldUse]) -> dict[tuple[Direction, tuple[Operation, ...]], list[StoredMapping]]:
    """The writes that took the same steps on the same side of a field."""
    groups: dict[tuple[Direction, tuple[Operation, ...]], list[StoredMapping]] = {}
    for use in found:
        groups.setdefault((use.direction, use.slice.trimmed()), []).append(use.stored)
    return groups


def _family(field: FieldView) -> Wanted:
    view, (parents, children) = field.dataset, relatives(field)
    family = {each.key for each in (field, *parents, *children)}
    return lambda dataset, name: bool(name) and dataset.id in view.members and view.catalog.key(name) in family


def edge_steps(session: ReadSession, edge: Edge) -> tuple[Operation, ...]:
    """From the source's READ to the target's WRITE, as the latest of the edge's writes went."""
    latest = max(edge.mappings, key=lambda each: (each.runs.last_ended, each.id))
    flows = [hop.flow for hop in edge.hops if hop.mapping is latest]
    if operations := operation_sets(session, [latest]).get(latest):
        output, targets = session.datasets([latest.output])[latest.output], {flow.target for flow in flows}
        sources = {(flow.dataset, flow.field.casefold()) for flow in flows}
        written = {output.catalog.key(name) for name in targets}
        traced = _family(edge.target) if "" in targets else None
        piece = operation_slices.between(
            operations,
            lambda dataset, name: (dataset, name.casefold()) in sources,
            lambda dataset, name: (
                dataset.id == latest.output
                and (output.catalog.key(name) in written or bool(traced and traced(dataset, name)))
            ),
            indirect=any(step.type == "INDIRECT" for flow in flows for step in flow.transformations),
        )
        if piece.operations:
            return piece.trimmed()
    return (stated_step(edge),)
