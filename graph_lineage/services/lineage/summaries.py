"""Figures over the whole of the current lineage. Dropped datasets are left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import nsmallest
from typing import NamedTuple

from graph_lineage.graph.datetimes import bounds
from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import NOW

_DATASETS_AT_ONCE = 2_500
_FIRST_CANDIDATES = 20


@dataclass(slots=True)
class Coverage:
    datasets: int = 0
    derived_datasets: int = 0
    traced_datasets: int = 0
    derived_fields: int = 0
    traced_fields: int = 0
    inferred_fields: int = 0


class Traced(NamedTuple):
    """Numbers of a derived dataset's top-level fields."""

    fields: int
    stated: int
    inferred: int


class Dependence(NamedTuple):
    field: FieldView
    fields: int
    datasets: int


def coverage(session: ReadSession) -> dict[str, Coverage]:
    """By namespace. A dataset with several names counts once, under the name that it is shown by."""

    def load() -> dict[str, Coverage]:
        totals: dict[str, Coverage] = defaultdict(Coverage)
        for namespace, traced in each_traced(session):
            total = totals[namespace]
            total.datasets += 1
            if traced:
                total.derived_datasets += 1
                total.traced_datasets += bool(traced.stated or traced.inferred)
                total.derived_fields += traced.fields
                total.traced_fields += traced.stated + traced.inferred
                total.inferred_fields += traced.inferred
        return dict(sorted(totals.items()))

    return session.once("coverage", load)


def each_traced(session: ReadSession) -> Iterator[tuple[str, Traced | None]]:
    """Each dataset's namespace, and its counts if it is derived.

    The graph counts the fields of most, which is many times quicker on the benchmark than to load them.
    """
    derived: dict[str, str] = {}
    others: dict[str, str] = {}
    for each, namespace, group, dropped, fed, simple in session.read("read/list_dataset_outlines", **bounds(NOW)):
        if not simple:
            others[group or each] = each
        elif fed and not dropped:
            derived[each] = namespace
        elif not dropped:
            yield namespace, None
    for ids in _in_parts(list(derived)):
        for each, *counts in session.read("read/count_traced", ids=ids, **bounds(NOW)):
            yield derived.pop(each), Traced(*counts)
    for ids in _in_parts([*others.values(), *derived]):
        yield from traced_by_loading(session.through(lambda reads: reads), ids)


def _in_parts(ids: list[str]) -> Iterator[list[str]]:
    return (ids[start : start + _DATASETS_AT_ONCE] for start in range(0, len(ids), _DATASETS_AT_ONCE))


def traced_by_loading(session: ReadSession, ids: list[str]) -> Iterator[tuple[str, Traced | None]]:
    """The same for any datasets, whatever their names and nesting."""
    named = session.datasets(ids)
    views = _not_dropped(session, {named[each] for each in ids})
    in_force = writes(session, views, NOW)
    derived = {view for view in views if any(it.has_inputs for it in (*in_force[view].inputs, *in_force[view].fields))}
    session.describer.load_schemas(derived)
    targets = _traced_fields(session, derived)
    for view in views:
        session.time_left()
        if view not in derived:
            yield view.name.namespace, None
            continue
        columns = {_top(view, field.name) for field in session.describer.fields(view)}
        is_renamed = any(each.renamed_from for each in in_force[view].fields)
        stated = columns if is_renamed else columns & targets[view, False]
        yield view.name.namespace, Traced(len(columns), len(stated), len(columns & targets[view, True] - stated))


def _not_dropped(session: ReadSession, views: set[DatasetView]) -> set[DatasetView]:
    session.describer.load_states(views)
    return {view for view in views if not session.describer.is_dropped(view)}


def _top(view: DatasetView, name: str) -> str:
    key = view.catalog.key(name)
    return (key, *view.catalog.ancestors(key))[-1]


def _traced_fields(session: ReadSession, views: Iterable[DatasetView]) -> dict[tuple[DatasetView, bool], set[str]]:
    """By dataset and whether the edges were inferred, the top-level fields that they lead into."""
    owners = {member: view for view in views for member in view.members}
    traced: dict[tuple[DatasetView, bool], set[str]] = defaultdict(set)
    for member, inferred, names in session.read("read/list_traced_fields", ids=list(owners)):
        traced[owners[member], inferred].update(_top(owners[member], name) for name in names)
    return traced


def most_depended_on(session: ReadSession, namespace: str, first: int) -> list[Dependence]:
    """Datasets are loaded in the order of the most edges that one of their fields can have, until no other can rank."""
    candidates = session.once(f"direct uses in {namespace}", lambda: _most_edges(session, namespace))
    best, size = list[Dependence](), _FIRST_CANDIDATES
    while first and candidates and (len(best) < first or candidates[0][0] >= best[-1].fields):
        named = session.datasets(each for _, each in candidates[:size])
        views = {named[each] for _, each in candidates[:size]}
        wanted = [
            it for it in views if not namespace or any(m.name.namespace == namespace for m in it.members.values())
        ]
        found = session.cached("dependences", wanted, lambda missing: _dependences(session, missing))
        best += (each for view in wanted for each in found[view])
        best = nsmallest(first, best, key=lambda each: (-each.fields, -each.datasets, each.field.sort_key))
        candidates, size = candidates[size:], 2 * size
    return best


def _most_edges(session: ReadSession, namespace: str) -> list[tuple[int, str]]:
    """For each dataset, a bound on the direct edges from one field under all its names, and an id. Highest first."""
    bound: Counter[str] = Counter()
    ids: dict[str, str] = {}
    for each, group, most in session.read("read/count_direct_uses", namespace=namespace):
        bound[ids.setdefault(group or each, each)] += most
    return [(most, each) for each, most in bound.most_common()]


def _dependences(session: ReadSession, sources: list[DatasetView]) -> dict[DatasetView, list[Dependence]]:
    rows = session.read("read/list_direct_uses", ids=[member for view in sources for member in view.members])
    views = session.datasets({each for row in rows for each in (row[0], row[2])})
    live = _not_dropped(session, {views[row[2]] for row in rows})
    fed: dict[tuple[FieldView, DatasetView], set[str]] = defaultdict(set)
    for source, name, target, names in rows:
        if views[target] in live:
            fed[views[source].field(name), views[target]].update(map(views[target].catalog.key, names))
    fields: Counter[FieldView] = Counter()
    for (field, _), keys in fed.items():
        fields[field] += len(keys)
    datasets = Counter(field for field, _ in fed)
    found: dict[DatasetView, list[Dependence]] = {view: [] for view in sources}
    for field, count in fields.items():
        found[field.dataset].append(Dependence(field, count, datasets[field]))
    return found
