"""Figures over the whole of the current lineage. Dropped datasets are left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from heapq import nsmallest
from typing import NamedTuple

from graph_lineage.graph.datetimes import bounds
from graph_lineage.graph.materialized import View, materialized
from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import NOW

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


class Covered(NamedTuple):
    namespace: str
    traced: Traced | None
    """None for an origin."""


class _Used(NamedTuple):
    """Of one dataset name."""

    namespace: str
    group: str | None
    most_edges: int


class Dependence(NamedTuple):
    field: FieldView
    fields: int
    datasets: int


def coverage(session: ReadSession) -> dict[str, Coverage]:
    """By namespace. A dataset with several names counts once, under the name that it is shown by."""

    def load() -> dict[str, Coverage]:
        totals: dict[str, Coverage] = defaultdict(Coverage)
        view = View("coverage", lambda own, ids: dict(each_traced(own, ids)), searches=False)
        for namespace, traced in materialized(session, view).values():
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


def each_traced(session: ReadSession, ids: list[str]) -> Iterator[tuple[str, Covered]]:
    """By the id of the name that each is shown by, if that is among these.

    The graph counts the fields of most, which is many times quicker on the benchmark than to load them.
    """
    derived: dict[str, str] = {}
    others = []
    for each, namespace, dropped, fed, simple in session.read("read/dataset_outlines", ids=ids, **bounds(NOW)):
        if not simple:
            others.append(each)
        elif fed and not dropped:
            derived[each] = namespace
        elif not dropped:
            yield each, Covered(namespace, None)
    for each, *counts in session.read("read/count_traced", ids=list(derived), **bounds(NOW)):
        yield each, Covered(derived.pop(each), Traced(*counts))
    yield from traced_by_loading(session, [*others, *derived])


def traced_by_loading(session: ReadSession, ids: list[str]) -> Iterator[tuple[str, Covered]]:
    """The same for any datasets, whatever their names and nesting."""
    named = session.datasets(ids)
    views = _not_dropped(session, {named[each] for each in ids if named[each].id == each})
    in_force = writes(session, views, NOW)
    derived = {view for view in views if any(it.has_inputs for it in (*in_force[view].inputs, *in_force[view].fields))}
    session.describer.load_schemas(derived)
    targets = _traced_fields(session, derived)
    for view in views:
        session.time_left()
        if view not in derived:
            yield view.id, Covered(view.name.namespace, None)
            continue
        columns = {_top(view, field.name) for field in session.describer.fields(view)}
        is_renamed = any(each.renamed_from for each in in_force[view].fields)
        stated = columns if is_renamed else columns & targets[view, False]
        counts = Traced(len(columns), len(stated), len(columns & targets[view, True] - stated))
        yield view.id, Covered(view.name.namespace, counts)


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
    for each, used in materialized(session, View("direct uses", _uses, searches=False)).items():
        if used.group or namespace in ("", used.namespace):
            bound[ids.setdefault(used.group or each, each)] += used.most_edges
    return [(most, each) for each, most in bound.most_common()]


def _uses(session: ReadSession, ids: list[str]) -> dict[str, _Used]:
    return {each: _Used(*rest) for each, *rest in session.read("read/most_direct_uses", ids=ids)}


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
