"""Which fields of a dataset were read, written or dropped in a period."""

from collections.abc import Iterator

from graph_lineage.graph.read_lineage import Links, writes
from graph_lineage.graph.read_runs import newest_first
from graph_lineage.model.catalog import Run
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.operation_slices import dropped
from graph_lineage.model.time import ALL_TIME
from graph_lineage.services.lineage.period import Period
from graph_lineage.services.lineage.steps import operation_sets
from graph_lineage.services.lineage.walker import Direction

_SIDES = (Direction.BACKWARD, Direction.FORWARD)


def schema_fields(period: Period, views: list[DatasetView]) -> list[FieldView]:
    return [view.field(key) for view in views for key in period.session.describer.columns(view)]


def _written(view: DatasetView, mappings: list[StoredMapping]) -> dict[FieldView, list[StoredMapping]]:
    written: dict[FieldView, list[StoredMapping]] = {}
    for stored in mappings:
        for name in stored.targets:
            written.setdefault(view.field(name), []).append(stored)
    return written


def used_fields(period: Period, views: list[DatasetView]) -> dict[FieldView, None]:
    """The fields that were read or written: those of the schema in its order, then the rest by name."""
    found: set[FieldView] = set()
    for view in views:
        into, reads = (period.writes([view], side) for side in _SIDES)
        found.update(_written(view, into))
        nodes = [node for key in view.catalog.names for node in view.field(key).node_ids]
        links, counted = Links(period.session, period.window).of_fields(nodes, backward=False), set(reads)
        found.update(link.source for node in nodes for link in links[node] if link.mapping in counted)
        for operations in operation_sets(period.session, reads).values():
            ours = (read for read in operations.reads if read.dataset.id in view.members)
            found.update(view.field(name) for read in ours for name in read.outputs)
        # A rename or a key of the whole write reaches fields that no flow names.
        if any(stored.renamed_from or stored.columns for stored in (*into, *reads)):
            old_ids = [stored.renamed_from for stored in into if stored.renamed_from]
            named = [view, *map(period.session.datasets(old_ids).__getitem__, old_ids)]
            known = {view.field(name) for each in named for name in each.catalog.names.values()}
            found.update(hop.near for side in _SIDES for hop in period.hops(known, side))
    in_schema = [field for field in schema_fields(period, views) if field in found]
    return dict.fromkeys([*in_schema, *sorted(found, key=lambda field: field.name)])


def dropped_fields(period: Period, views: list[DatasetView]) -> list[FieldView]:
    """The fields that a job read and passed on to nothing."""
    found = {
        view.field(name)
        for view in views
        for operations in set(operation_sets(period.session, period.writes([view], Direction.FORWARD)).values())
        for dataset, name in dropped(operations)
        if dataset.id in view.members
    }
    return sorted(found, key=lambda field: field.name)


def field_histories(period: Period, views: list[DatasetView]) -> Iterator[tuple[FieldView, int, Run | None]]:
    """Each used field, when a run first wrote it or else it was first seen, and the period's last run to write it."""
    for view in views:
        ever = _written(view, [it for it in writes(period.session, [view], ALL_TIME)[view].fields if not it.defined])
        runs, used = period.recent_runs(period.writes([view], Direction.BACKWARD)), used_fields(period, [view])
        seen = period.session.describer.load_seen(used)
        for field in used:
            created = min((it.runs.first_started for it in ever.get(field, ())), default=seen[field].first)
            latest = newest_first(run for it in ever.get(field, ()) for run in runs.get(it, ()))
            yield field, created, latest[0] if latest else None
