"""The answer of a check."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import NOW
from graph_lineage.services.check import blind_spots as unseen
from graph_lineage.services.check.breaks import Break, Removals
from graph_lineage.services.check.comparison import Comparison, in_force
from graph_lineage.services.check.differences import Difference, DifferenceKind, differences
from graph_lineage.services.check.exposures import ExposureChanges, downstream, exposure_changes
from graph_lineage.services.check.sql_reader import ReadSql, SqlReader
from graph_lineage.services.facets import owners
from graph_lineage.services.lineage.blind_spots import BlindSpot, BlindSpotKind, blind_spots, in_order
from graph_lineage.services.lineage.closure import Closures
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.nodes import is_past
from graph_lineage.services.lineage.walker import Direction, Walker


class AffectedDataset(NamedTuple):
    dataset: DatasetView
    certain: bool
    """False where it only lies downstream of a break or a blind spot."""
    owners: list[str]
    """Its own, and those of the jobs that write it."""


class Report(NamedTuple):
    changed: list[DatasetView]
    differences: list[Difference]
    breaks: list[Break]
    affected: list[FieldView]
    affected_datasets: list[AffectedDataset]
    exposures: ExposureChanges
    blind_spots: list[BlindSpot]


def check_change(
    change: Comparison,
    stated: Mapping[DatasetView, Collection[str]],
    read_sql: ReadSql | None,
    sensitive_tags: tuple[str, ...],
) -> Report:
    """`stated` are all the columns of some datasets, as the change gives them."""
    session = change.after
    sql = SqlReader(session, read_sql)
    removals = Removals(change, sql, stated)
    breaks, found = removals.breaks, differences(change, removals)
    closures = Closures(session, NOW, indirect=True)
    cut_off = _cut_off(change, removals)
    starts = [*(it.field for it in found if it.kind is not DifferenceKind.ADDED), *cut_off]
    reached = closures.of(starts, Direction.FORWARD)
    affected = cut_off | {shown(hop.far) for hops in reached.values() for hop in hops if not is_past(hop.far)}

    beyond = [*blind_spots(session, closures.walker), *unseen.of_unseen_readers(change, list(removals.gone))]
    exposures = exposure_changes(change, sensitive_tags)
    spots = [
        *beyond,
        *exposures.blind_spots,
        *unseen.of_new_writes(change),
        *unseen.of_new_datasets(change),
        *unseen.of_added_fields(change, sql, [it.field for it in found if it.kind is DifferenceKind.ADDED]),
    ]
    certain = {field.dataset for field in affected} | {each.dataset for each in breaks}
    outputs = {
        it.dataset for it in beyond if it.kind is not BlindSpotKind.FIELD_REMOVED and not _is_judged(it, removals)
    }
    unsure = outputs - {each.field.dataset for each in found}
    possible = downstream(session, unsure | {each.dataset for each in breaks})
    return Report(
        list(change.changed),
        found,
        breaks,
        sorted(affected, key=lambda field: field.sort_key),
        _with_owners(session, certain, possible),
        exposures,
        in_order(spot for spot in spots if not _is_judged(spot, removals)),
    )


def _cut_off(change: Comparison, removals: Removals) -> set[FieldView]:
    """What the fields that go feed today. A write that is stated again has lost those edges, mended or not."""
    broken = {each.dataset for each in removals.breaks}
    gone = [
        old.field(it.name) for view, fields in removals.gone.items() for old in change.earlier(view) for it in fields
    ]
    hops = Walker(change.before, NOW).step((it for it in gone if it.known), Direction.FORWARD)
    fed = {change.later(shown(hop.far)) for hop in hops if not is_past(hop.far)}
    return {it for it in fed if it.dataset in broken or it in removals.gone.get(it.dataset, ())}


def _is_judged(spot: BlindSpot, removals: Removals) -> bool:
    """A field that goes needs no lineage, and a write that reads it is a break or is known not to be one."""
    if spot.kind is BlindSpotKind.SQL_NOT_READ:
        return (spot.dataset, spot.job) in removals.explained
    return spot.kind is not BlindSpotKind.NO_GRANTS and spot.field in removals.gone.get(spot.dataset, ())


def _with_owners(session: ReadSession, certain: set[DatasetView], possible: set[DatasetView]) -> list[AffectedDataset]:
    views = sorted(certain | possible, key=lambda view: (view not in certain, view.name))
    jobs = session.jobs(ids := {each.job for each in in_force(session, views) if each.job})
    session.describer.load_facets([*views, *(jobs[each] for each in ids)], "ownership")

    def named(view: DatasetView) -> list[str]:
        writers = (jobs[each.job] for each in in_force(session, [view]) if each.job)
        return sorted(set(owners(session, view)).union(*(owners(session, job) for job in writers)))

    return [AffectedDataset(view, view in certain, named(view)) for view in views]
