"""Traces that keep only the paths that data could have travelled.

Going forward, each hop needs a run that ends no earlier than the run chosen for the hop before it started. The best
choice is the run that started first, so one number for each field says all there is to know about the way there.
Going backward it is the latest end, kept negated so that lower is better in both directions.
"""

from collections.abc import Iterator
from typing import NamedTuple

from graph_lineage.graph.read_extents import Span, run_extents
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.time import ALL_TIME, FOREVER, At, When
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.traces import FieldTrace
from graph_lineage.services.lineage.traversal import Explored, Reach, explore
from graph_lineage.services.lineage.walker import Direction, Hop, Walker

_UNBOUND = -FOREVER


class _Arrival(NamedTuple):
    field: FieldView
    bound: int = _UNBOUND


class _Link(NamedTuple):
    near: _Arrival
    far: _Arrival
    hop: Hop


def trace_causally(
    session: ReadSession, start: FieldView, reach: Reach, when: When, *, indirect: bool, guess: bool = False
) -> FieldTrace:
    walker = Walker(session, when, indirect=indirect, deep=reach.deep, guess=guess)
    step = _Stepper(session, walker, when, start).step
    found = explore([_Arrival(start)], reach, step, session.time_left, lambda it: _Arrival(shown(it.field)))
    explored: Explored[FieldView, Hop] = Explored(
        {arrival.field: depth for arrival, depth in found.depths.items()},
        {direction: list(dict.fromkeys(link.hop for link in links)) for direction, links in found.links.items()},
        {arrival.field for arrival in found.has_more},
        found.truncated,
    )
    return FieldTrace(start, reach, when, indirect, explored, walker)


class _Stepper:
    """A field is visited again when a longer way reaches it with a better bound."""

    def __init__(self, session: ReadSession, walker: Walker, when: When, start: FieldView) -> None:
        self._session, self._walker = session, walker
        self._window, self._stated = (ALL_TIME, when.instant) if isinstance(when, At) else (when, FOREVER)
        self._best = {(direction, start): _UNBOUND for direction in Direction}
        self._followed: set[tuple[Direction, Hop]] = set()

    def step(self, frontier: list[_Arrival], direction: Direction) -> Iterator[_Link]:
        arrivals = {it.field: it for it in sorted(frontier, key=lambda it: -it.bound)}
        hops = list(self._walker.step(arrivals, direction))
        spans = [self._span(hop, arrivals[hop.near].bound, direction) for hop in hops]
        extents = run_extents(self._session, (it for it in spans if not it.mapping.defined), self._stated)
        for hop, span in zip(hops, spans, strict=True):
            near = arrivals[hop.near]
            if hop.mapping.defined:
                bound = near.bound
            elif extent := extents.get(span):
                bound = extent[0] if direction is Direction.FORWARD else -extent[1]
            else:
                continue
            known = self._best.get((direction, hop.far), FOREVER + 1)
            if bound < known or (direction, hop) not in self._followed:
                self._followed.add((direction, hop))
                self._best[direction, hop.far] = min(bound, known)
                yield _Link(near, _Arrival(hop.far, min(bound, known)), hop)

    def _span(self, hop: Hop, bound: int, direction: Direction) -> Span:
        if direction is Direction.FORWARD:
            return Span(hop.mapping, max(self._window.start, bound), self._window.end)
        return Span(hop.mapping, self._window.start, min(self._window.end, -bound + 1))
