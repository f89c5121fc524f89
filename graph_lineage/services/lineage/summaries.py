"""Figures over the whole of the current lineage. Each dataset's share is worked out once, and kept until it changes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from typing import NamedTuple

from graph_lineage.graph.read_catalog import every_dataset
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.lineage import Flow, is_direct
from graph_lineage.services.lineage.flow_index import decode_flow_index


@dataclass(slots=True)
class Coverage:
    datasets: int = 0
    derived_datasets: int = 0
    traced_datasets: int = 0
    derived_fields: int = 0
    traced_fields: int = 0
    inferred_fields: int = 0


class Dependence(NamedTuple):
    field: FieldView
    fields: int
    datasets: int


class _Share(NamedTuple):
    fields: int
    traced: int
    inferred: int
    uses: dict[tuple[str, str], tuple[str, ...]]
    """By source dataset's id and field, the keys of the fields here that it feeds directly."""


def coverage(session: ReadSession) -> dict[str, Coverage]:
    """By namespace. A dataset with several names counts once, under the name that it is shown by."""
    totals: dict[str, Coverage] = defaultdict(Coverage)
    for view, share in _shares(session):
        total = totals[view.name.namespace]
        total.datasets += 1
        if share:
            total.derived_datasets += 1
            total.traced_datasets += share.traced > 0
            total.derived_fields += share.fields
            total.traced_fields += share.traced
            total.inferred_fields += share.inferred
    return dict(sorted(totals.items()))


def most_depended_on(session: ReadSession, namespace: str, first: int) -> list[Dependence]:
    shares = [share for _, share in _shares(session) if share]
    views = session.datasets(source for share in shares for source, _ in share.uses)
    fields: Counter[FieldView] = Counter()
    datasets: Counter[FieldView] = Counter()
    for share in shares:
        session.time_left()
        fed: dict[FieldView, set[str]] = defaultdict(set)
        for (source, name), targets in share.uses.items():
            fed[views[source].field(name)].update(targets)
        for field, keys in fed.items():
            fields[field] += len(keys)
            datasets[field] += 1
    wanted = (
        Dependence(field, count, datasets[field])
        for field, count in fields.items()
        if not namespace or any(record.namespace == namespace for record in field.dataset.members.values())
    )
    return nsmallest(first, wanted, key=lambda each: (-each.fields, -each.datasets, each.field.sort_key))


def _shares(session: ReadSession) -> list[tuple[DatasetView, _Share | None]]:
    """Every dataset that has not been dropped, with no share if nothing feeds it."""
    if "shares" not in session.held:
        views = [view for view in every_dataset(session) if not view.current.dropped]
        _work_out(session, [view for view in views if "share" not in view.derived and _is_derived(view)])
        session.held["shares"] = [(view, view.derived.get("share")) for view in views]
    shares: list[tuple[DatasetView, _Share | None]] = session.held["shares"]
    return shares


def _is_derived(view: DatasetView) -> bool:
    return any(each.mapping.inputs for each in (*view.current.inputs, *view.current.fields))


def _work_out(session: ReadSession, views: Sequence[DatasetView]) -> None:
    stated = {each.mapping.lineage for view in views for each in view.current.fields} - {""}
    session.documents.many(stated, decode_flow_index)
    session.describer.load_schemas(views)
    for view in views:
        session.time_left()
        view.derived["share"] = _share(session, view)


def _flows(session: ReadSession, view: DatasetView) -> Iterator[tuple[Flow, bool]]:
    """Each current edge into a field, and whether it was inferred."""
    for stored in view.current.fields:
        if stored.mapping.lineage:
            flows = session.documents.one(stored.mapping.lineage, decode_flow_index).lineage.flows
            yield from ((flow, flow.inferred or stored.mapping.inferred) for flow in flows if flow.target)


def _share(session: ReadSession, view: DatasetView) -> _Share:
    catalog = view.catalog

    def top(key: str) -> str:
        return (key, *catalog.ancestors(key))[-1]

    traced: set[str] = set()
    stated: set[str] = set()
    uses: dict[tuple[str, str], set[str]] = defaultdict(set)
    for flow, inferred in _flows(session, view):
        key = catalog.key(flow.target)
        traced.add(top(key))
        if not inferred:
            stated.add(top(key))
        if is_direct(flow.transformations):
            uses[flow.dataset.id, flow.field].add(key)
    columns = {top(field.key) for field in session.describer.fields(view)}
    if any(each.mapping.renamed_from for each in view.current.fields):
        traced = stated = columns
    traced &= columns
    return _Share(len(columns), len(traced), len(traced - stated), {source: tuple(fed) for source, fed in uses.items()})
