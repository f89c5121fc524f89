"""How the lineage of a field or of a dataset differs between two times.

The two traces only choose which edges to compare. Each is then looked up at both times, so an edge that merely lies
past the depth or off the path at one of them is no difference.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Generic, NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import When
from graph_lineage.services.lineage.blind_spots import BlindSpot, in_order
from graph_lineage.services.lineage.dataset_edges import DatasetEdge, dataset_edges_of
from graph_lineage.services.lineage.diff_sides import DatasetSide, FieldSide, Hops, Node, Side
from graph_lineage.services.lineage.edges import Edge, edges_of
from graph_lineage.services.lineage.parallel_edges import AnyEdge, bundled
from graph_lineage.services.lineage.traversal import Reach, Truncation

_WORST_FIRST = (Truncation.TIMEOUT, Truncation.LIMIT, Truncation.DEPTH)


class Bundle(NamedTuple, Generic[AnyEdge]):
    """One edge of the answer."""

    edges: list[AnyEdge]
    """The equal edges of its jobs, the latest first."""
    when: When


@dataclass(frozen=True)
class Diff(Generic[Node, AnyEdge]):
    added: list[Bundle[AnyEdge]]
    removed: list[Bundle[AnyEdge]]
    changed: list[Bundle[AnyEdge]]
    changed_from: list[Bundle[AnyEdge]]
    unchanged: list[Bundle[AnyEdge]]
    depths: dict[Node, int]
    """The nodes of both traces, nearest first."""
    has_more: set[Node]
    truncated: Truncation | None
    blind_spots: Callable[[], list[BlindSpot]]
    """Those of both sides, worked out when first asked for."""


def diff_lineage(
    session: ReadSession, start: FieldView, reach: Reach, before: When, after: When, *, indirect: bool = True
) -> Diff[FieldView, Edge]:
    earlier, later = (FieldSide(session, start, reach, when, indirect=indirect) for when in (before, after))
    return _diff(earlier, later, edges_of, _transformations)


def diff_dataset_lineage(
    session: ReadSession, start: DatasetView, reach: Reach, before: When, after: When
) -> Diff[DatasetView, DatasetEdge]:
    """An edge between datasets says only that one feeds the other, so none counts as changed."""
    earlier, later = (DatasetSide(session, start, reach, when) for when in (before, after))
    return _diff(earlier, later, dataset_edges_of, attrgetter("meaning"))


def _diff(
    earlier: Side[Node],
    later: Side[Node],
    edges: Callable[[Hops], list[AnyEdge]],
    compared: Callable[[AnyEdge], Hashable],
) -> Diff[Node, AnyEdge]:
    sides = (earlier.explored, later.explored)
    traced = [each.links for each in sides]
    old, new = ({_key(edge): edge for edge in edges(side.hops_like(*traced))} for side in (earlier, later))
    differing = [edge for key, edge in new.items() if key in old and compared(old[key]) != compared(edge)]
    added = _only_in(new, old)
    changed = bundled(differing, meaning=lambda edge: (edge.meaning, old[_key(edge)].meaning)).edges
    listed = {_key(edge) for each in (*added, *changed) for edge in each}
    depths: dict[Node, int] = {}
    for node, depth in sorted((it for each in sides for it in each.depths.items()), key=lambda it: it[1]):
        depths.setdefault(node, depth)
    cuts = [each.truncated for each in sides]
    return Diff(
        _dated(later, added),
        _dated(earlier, _only_in(old, new)),
        _dated(later, changed),
        _dated(earlier, ([old[_key(edge)] for edge in each] for each in changed)),
        _dated(later, bundled([edge for key, edge in new.items() if key not in listed]).edges),
        depths,
        earlier.explored.has_more | later.explored.has_more,
        next((cut for cut in _WORST_FIRST if cut in cuts), None),
        cache(lambda: [] if Truncation.TIMEOUT in cuts else in_order(earlier.blind_spots() + later.blind_spots())),
    )


def _key(edge: Edge | DatasetEdge) -> Hashable:
    return edge.source, edge.target, edge.job


def _transformations(edge: Edge) -> Hashable:
    return frozenset(edge.transformations), edge.direct, edge.whole_dataset


def _only_in(ours: dict[Hashable, AnyEdge], theirs: dict[Hashable, AnyEdge]) -> list[list[AnyEdge]]:
    """An edge that many jobs give is one edge, which the other side has if it has it through any of them."""
    return [each for each in bundled((ours | theirs).values()).edges if theirs.keys().isdisjoint(map(_key, each))]


def _dated(side: Side[Node], bundles: Iterable[list[AnyEdge]]) -> list[Bundle[AnyEdge]]:
    return [Bundle(each, side.time_of(it for edge in each for it in edge.mappings)) for each in bundles]
