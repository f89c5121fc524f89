"""Figures over the whole of the current lineage. Dropped datasets are left out."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from heapq import nsmallest
from typing import NamedTuple

from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.read_pages import DatasetFilter, every_dataset
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import NOW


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


def coverage(session: ReadSession) -> dict[str, Coverage]:
    """By namespace. A dataset with several names counts once, under the name that it is shown by."""
    return session.once("coverage", lambda: _coverage(session))


def _coverage(session: ReadSession) -> dict[str, Coverage]:
    views = _not_dropped(session, list(every_dataset(session, DatasetFilter())))
    in_force, targets = writes(session, views, NOW), _traced_fields(session)
    derived = {view for view in views if any(it.has_inputs for it in (*in_force[view].inputs, *in_force[view].fields))}
    session.describer.load_schemas(derived)
    totals: dict[str, Coverage] = defaultdict(Coverage)
    for view in views:
        session.time_left()
        total = totals[view.name.namespace]
        total.datasets += 1
        if view in derived:
            columns = {_top(view, field.name) for field in session.describer.fields(view)}
            is_renamed = any(each.renamed_from for each in in_force[view].fields)
            stated = columns if is_renamed else columns & targets[view, False]
            inferred = columns & targets[view, True] - stated
            total.derived_datasets += 1
            total.traced_datasets += bool(stated or inferred)
            total.derived_fields += len(columns)
            total.traced_fields += len(stated) + len(inferred)
            total.inferred_fields += len(inferred)
    return dict(sorted(totals.items()))


def _not_dropped(session: ReadSession, views: list[DatasetView]) -> list[DatasetView]:
    session.describer.load_states(views)
    return [view for view in views if not session.describer.is_dropped(view)]


def _top(view: DatasetView, name: str) -> str:
    key = view.catalog.key(name)
    return (key, *view.catalog.ancestors(key))[-1]


def _traced_fields(session: ReadSession) -> dict[tuple[DatasetView, bool], set[str]]:
    """By dataset and whether the edges were inferred, the top-level fields that they lead into."""
    rows = session.read("read/list_traced_fields")
    views = session.datasets(row[0] for row in rows)
    traced: dict[tuple[DatasetView, bool], set[str]] = defaultdict(set)
    for dataset_id, inferred, names in rows:
        traced[views[dataset_id], inferred].update(_top(views[dataset_id], name) for name in names)
    return traced


def most_depended_on(session: ReadSession, namespace: str, first: int) -> list[Dependence]:
    wanted = (
        each
        for each in session.once("dependences", lambda: _dependences(session))
        if not namespace or any(member.name.namespace == namespace for member in each.field.dataset.members.values())
    )
    return nsmallest(first, wanted, key=lambda each: (-each.fields, -each.datasets, each.field.sort_key))


def _dependences(session: ReadSession) -> list[Dependence]:
    rows = session.read("read/list_direct_uses")
    views = session.datasets({each for row in rows for each in (row[0], row[2])})
    live = set(_not_dropped(session, list({views[row[2]] for row in rows})))
    fed: dict[tuple[FieldView, DatasetView], set[str]] = defaultdict(set)
    for source, name, target, names in rows:
        if views[target] in live:
            fed[views[source].field(name), views[target]].update(map(views[target].catalog.key, names))
    fields: Counter[FieldView] = Counter()
    for (field, _), keys in fed.items():
        fields[field] += len(keys)
    datasets = Counter(field for field, _ in fed)
    return [Dependence(field, count, datasets[field]) for field, count in fields.items()]
