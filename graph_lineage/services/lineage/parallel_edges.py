"""Many jobs may give the same edge, as when each statement is a job of its own. An answer shows them as one."""

from collections.abc import Callable, Collection, Hashable
from typing import Generic, NamedTuple, Protocol, TypeVar

from graph_lineage.model.mappings import StoredMapping

MOST_ONE_OFF_JOBS = 10
MOST_JOBS = 100
FEWEST_PARALLEL_EDGES = 20
"""However small the limit, two nodes may have this many edges between them."""


class _Edge(Protocol):
    @property
    def source(self) -> Hashable: ...
    @property
    def target(self) -> Hashable: ...
    @property
    def job(self) -> str: ...


AnyEdge = TypeVar("AnyEdge", bound=_Edge)


class Bundles(NamedTuple, Generic[AnyEdge]):
    edges: list[list[AnyEdge]]
    """Each is one edge of the answer: the equal edges of its jobs, the latest first."""
    cut: list[AnyEdge]
    """One for each two nodes that have more edges than the limit."""


def _is_one_off(mappings: list[StoredMapping]) -> bool:
    return all(it.runs.last_ended - it.runs.first_started == it.runs.longest for it in mappings)


def bundled(
    edges: Collection[AnyEdge],
    mappings: Callable[[AnyEdge], list[StoredMapping]],
    meaning: Callable[[AnyEdge], Hashable],
    limit: int | None,
) -> Bundles[AnyEdge]:
    """Edges between the same nodes are equal if their `meaning` is."""
    by_ends: dict[tuple[Hashable, Hashable], list[AnyEdge]] = {}
    for edge in edges:
        by_ends.setdefault((edge.source, edge.target), []).append(edge)
    if all(len(parallel) <= MOST_ONE_OFF_JOBS for parallel in by_ends.values()):
        return Bundles([[edge] for edge in edges], [])
    found = Bundles[AnyEdge]([], [])
    for parallel in by_ends.values():
        equal: dict[Hashable, list[AnyEdge]] = {}
        for edge in sorted(parallel, key=lambda it: (-max(each.runs.last_ended for each in mappings(it)), it.job)):
            equal.setdefault((bool(edge.job), meaning(edge)), []).append(edge)
        bundles = [bundle for alike in equal.values() for bundle in _joined(alike, mappings)]
        most = max(limit or len(bundles), FEWEST_PARALLEL_EDGES)
        found.edges.extend(bundles[:most])
        found.cut.extend(parallel[:1] if len(bundles) > most else ())
    return found


def _joined(equal: list[AnyEdge], mappings: Callable[[AnyEdge], list[StoredMapping]]) -> list[list[AnyEdge]]:
    """A job that runs again and again keeps an edge of its own, unless there are very many such."""
    one_off = [edge for edge in equal if _is_one_off(mappings(edge))]
    if len(equal) - len(one_off) > MOST_JOBS:
        return [equal]
    if len(one_off) > MOST_ONE_OFF_JOBS:
        return [one_off, *([edge] for edge in equal if not _is_one_off(mappings(edge)))]
    return [[edge] for edge in equal]
