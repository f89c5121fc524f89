"""Where some fields' values go: back over copies to their origins, and from there forward."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.disclosure import Disclosure, disclosure_of
from graph_lineage.model.lineage import is_copy
from graph_lineage.model.time import At
from graph_lineage.services.lineage.closure import Closures, edge_of
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.nodes import plain
from graph_lineage.services.lineage.walker import Direction, Hop


def _reveals(hop: Hop) -> bool:
    return disclosure_of(hop.flow) is not Disclosure.NONE


def _copies(hop: Hop) -> bool:
    return hop.guessed or is_copy(hop.flow.transformations)


def _is_certain(hop: Hop) -> bool:
    # Where a whole write is approximate, edges are missing, and those that it states are right.
    is_guess = hop.guessed or (hop.flow.approximate and not hop.mapping.approximate)
    return not is_guess and disclosure_of(hop.flow) is Disclosure.CERTAIN


class Walk(NamedTuple):
    """A walk from a field: back over copies to an origin, then forward."""

    length: int
    end: FieldView
    origin: FieldView
    certain: bool = True
    before: "Walk | None" = None
    hop: Hop | None = None
    direction: Direction = Direction.FORWARD

    def then(self, hop: Hop, direction: Direction) -> "Walk":
        origin = hop.far if direction is Direction.BACKWARD else self.origin
        return Walk(self.length + 1, hop.far, origin, self.certain and _is_certain(hop), self, hop, direction)

    @property
    def edges(self) -> list[Edge]:
        """From the origin to the start, if they differ, then from the origin to the end."""
        edges: dict[Direction, list[Edge]] = {Direction.BACKWARD: [], Direction.FORWARD: []}
        walk = self
        while walk.before and walk.hop:
            edges[walk.direction].append(edge_of([walk.hop], walk.direction))
            walk = walk.before
        in_order = (*edges[Direction.BACKWARD], *reversed(edges[Direction.FORWARD]))
        return list({(edge.source, edge.target, edge.job): edge for edge in in_order}.values())


class Sources:
    """The other way round: the fields whose values these may show, and every copy of those."""

    def __init__(self, session: ReadSession, at: At, ends: Iterable[FieldView]) -> None:
        back, forward = Closures(session, at, guess=True), Closures(session, at, guess=True)
        self.walker_back, self.walker_forward = back.walker, forward.walker
        self.upstream = back.of(ends, Direction.BACKWARD, _reveals)
        self.copies = forward.of(map(plain, self.upstream), Direction.FORWARD, _copies)


class Propagation:
    def __init__(self, session: ReadSession, at: At, starts: Iterable[FieldView]) -> None:
        closures = Closures(session, at, guess=True)
        self.walker, self._starts = closures.walker, list(starts)
        self.backward = closures.of(self._starts, Direction.BACKWARD, _copies)
        self.forward = closures.of(self.backward, Direction.FORWARD, _reveals)

    def only_upstream(self) -> set[FieldView]:
        """The origins that no start leads to."""
        reached, seen = list(self._starts), set(self._starts)
        for field in reached:
            further = {hop.far for hop in self.forward[field]} - seen
            seen |= further
            reached += further
        return set(map(plain, self.backward)) - set(map(plain, seen))

    def origins(self, start: Walk, *, only_certain: bool) -> list[Walk]:
        """Nearest first."""
        walks, seen = [start], {start.end}
        for walk in walks:
            for hop in self.backward[walk.end]:
                if hop.far not in seen and (not only_certain or _is_certain(hop)):
                    seen.add(hop.far)
                    walks.append(walk.then(hop, Direction.BACKWARD))
        return walks[1:]

    def walks_on(
        self, starts: Iterable[Walk], ahead: Mapping[FieldView, int], roles: int, *, only_certain: bool
    ) -> Iterator[Walk]:
        """Shortest first, into those fields that have one of the roles `ahead`.

        A field keeps the two nearest origins, since one of them may be the field itself.
        """
        order = count()
        waiting = [(walk.length, next(order), walk) for walk in starts if ahead[walk.end] & roles]
        origins: dict[FieldView, list[FieldView]] = {}
        while waiting:
            length, _, walk = heapq.heappop(waiting)
            known = origins.setdefault(walk.end, [])
            if len(known) == 2 or walk.origin in known:
                continue
            known.append(walk.origin)
            if plain(walk.end) is not plain(walk.origin):
                yield walk
            for hop in self.forward[walk.end]:
                if ahead[hop.far] & roles and (not only_certain or _is_certain(hop)):
                    heapq.heappush(waiting, (length + 1, next(order), walk.then(hop, Direction.FORWARD)))
