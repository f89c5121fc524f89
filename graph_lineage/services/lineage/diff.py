"""How a field's lineage differs between two times.

The two traces only choose which edges to compare. Each is then looked up at both times, so an edge that merely lies
past the depth or off the path at one of them is no difference.
"""

from collections.abc import Callable, Hashable, Iterable
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.time import When
from graph_lineage.services.lineage.blind_spots import BlindSpot, in_order
from graph_lineage.services.lineage.diff_sides import Side
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.parallel_edges import bundled
from graph_lineage.services.lineage.traversal import Reach, Truncation

_WORST_FIRST = (Truncation.TIMEOUT, Truncation.LIMIT, Truncation.DEPTH)


class Bundle(NamedTuple):
    """One edge of the answer."""

    edges: list[Edge]
    """The equal edges of its jobs, the latest first."""
    when: When


class Diff(NamedTuple):
    added: list[Bundle]
    removed: list[Bundle]
    changed: list[Bundle]
    changed_from: list[Bundle]
    truncated: Truncation | None
    blind_spots: Callable[[], list[BlindSpot]]
    """Those of both sides, worked out when first asked for."""


def diff_lineage(
    session: ReadSession, start: FieldView, reach: Reach, before: When, after: When, *, indirect: bool = True
) -> Diff:
    earlier, later = (Side(session, start, reach, when, indirect=indirect) for when in (before, after))
    traced = (earlier.explored.links, later.explored.links)
    old, new = ({_key(edge): edge for edge in side.edges_like(*traced)} for side in (earlier, later))
    differing = [edge for key, edge in new.items() if key in old and _meaning(old[key]) != _meaning(edge)]
    changed = _bundles(differing, lambda edge: (edge.meaning, old[_key(edge)].meaning))
    cuts = (earlier.explored.truncated, later.explored.truncated)
    return Diff(
        _dated(later, _only_in(new, old)),
        _dated(earlier, _only_in(old, new)),
        _dated(later, changed),
        _dated(earlier, ([old[_key(edge)] for edge in each] for each in changed)),
        next((cut for cut in _WORST_FIRST if cut in cuts), None),
        cache(lambda: [] if Truncation.TIMEOUT in cuts else in_order(earlier.blind_spots() + later.blind_spots())),
    )


def _key(edge: Edge) -> Hashable:
    return edge.source, edge.target, edge.job


def _meaning(edge: Edge) -> Hashable:
    return edge.source, edge.target, frozenset(edge.transformations), edge.direct, edge.whole_dataset


def _only_in(ours: dict[Hashable, Edge], theirs: dict[Hashable, Edge]) -> list[list[Edge]]:
    """An edge that many jobs give is one edge, which the other side has if it has it through any of them."""
    return [each for each in _bundles([*(ours | theirs).values()]) if theirs.keys().isdisjoint(map(_key, each))]


def _bundles(edges: list[Edge], meaning: Callable[[Edge], Hashable] = attrgetter("meaning")) -> list[list[Edge]]:
    return bundled(edges, attrgetter("mappings"), meaning, None).edges


def _dated(side: Side, bundles: Iterable[list[Edge]]) -> list[Bundle]:
    return [Bundle(each, side.time_of(each)) for each in bundles]
