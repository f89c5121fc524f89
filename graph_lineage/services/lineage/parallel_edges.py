"""Many jobs may give the same edge, as when each statement is a job of its own. An answer shows them as one."""

from collections.abc import Callable, Collection, Hashable
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from graph_lineage.services.lineage.dataset_edges import DatasetEdge
from graph_lineage.services.lineage.edges import Edge

MOST_ONE_OFF_JOBS = 10
MOST_JOBS = 100
FEWEST_PARALLEL_EDGES = 20
"""However small the limit, two nodes may have this many edges between them."""


AnyEdge = TypeVar("AnyEdge", bound=Edge | DatasetEdge)


class Bundles(NamedTuple, Generic[AnyEdge]):
    edges: list[list[AnyEdge]]
    """Each is one edge of the answer: the equal edges of its jobs, the latest first."""
    cut: list[AnyEdge]
    """One for each two nodes that have more edges than the limit."""


def _is_one_off(edge: Edge | DatasetEdge) -> bool:
    return all(it.runs.last_ended - it.runs.first_started == it.runs.longest for it in edge.mappings)


def bundled(
    edges: Collection[AnyEdge], limit: int | None = None, meaning: Callable[[AnyEdge], Hashable] = attrgetter("meaning")
) -> Bundles[AnyEdge]:
    """Edges between the same nodes are equal if their `meaning` is."""
    by_ends: dict[tuple[Hashable, Hashable], list[AnyEdge]] = {}
    for edge in edges:
        by_ends.setdefault((edge.source, edge.target), []).append(edge)
    if max(map(len, by_ends.values()), default=0) <= MOST_ONE_OFF_JOBS:
        return Bundles([[edge] for edge in edges], [])
    found = Bundles[AnyEdge]([], [])
    for parallel in by_ends.values():
        equal: dict[Hashable, list[AnyEdge]] = {}
        for edge in sorted(parallel, key=lambda it: (-max(each.runs.last_ended for each in it.mappings), it.job)):
            equal.setdefault((bool(edge.job), meaning(edge)), []).append(edge)
        bundles = [bundle for alike in equal.values() for bundle in _joined(alike)]
        most = max(limit or len(bundles), FEWEST_PARALLEL_EDGES)
        found.edges.extend(bundles[:most])
        found.cut.extend(parallel[:1] if len(bundles) > most else ())
    return found


def _joined(equal: list[AnyEdge]) -> list[list[AnyEdge]]:
    """A job that runs again and again keeps an edge of its own, unless there are very many such."""
    one_off = list(filter(_is_one_off, equal))
    if len(equal) - len(one_off) > MOST_JOBS:
        return [equal]
    if len(one_off) > MOST_ONE_OFF_JOBS:
        return [one_off, *([edge] for edge in equal if not _is_one_off(edge))]
    return [[edge] for edge in equal]
