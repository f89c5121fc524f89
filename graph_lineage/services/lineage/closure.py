"""Everything that some fields reach, loaded a level at a time, for questions that then search it in memory."""

from collections.abc import Callable, Iterable

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.time import When
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.walker import Direction, Hop, Walker

Closure = dict[FieldView, list[Hop]]
"""Every field reached, the starts included, with the hops that lead on from it."""

_HOPS_BETWEEN_CLOCK_CHECKS = 20_000


class Closures:
    def __init__(self, session: ReadSession, when: When, *, indirect: bool = False, guess: bool = False) -> None:
        self._session = session
        self.walker = Walker(session, when, indirect=indirect, deep=True, guess=guess)

    def of(
        self, starts: Iterable[FieldView], direction: Direction, passes: Callable[[Hop], bool] = lambda hop: True
    ) -> Closure:
        closure: Closure = {start: [] for start in starts}
        frontier = list(closure)
        while frontier:
            hops, frontier = self.walker.step(frontier, direction), []
            for count, hop in enumerate(hops):
                if not count % _HOPS_BETWEEN_CLOCK_CHECKS:
                    self._session.time_left()
                if passes(hop):
                    closure[hop.near].append(hop)
                    if hop.far not in closure:
                        closure[hop.far] = []
                        frontier.append(hop.far)
        return closure


def feeders(closure: Closure) -> dict[FieldView, list[FieldView]]:
    """The closure turned round: for each field, those with a hop to it."""
    before: dict[FieldView, list[FieldView]] = {}
    for near, hops in closure.items():
        for hop in hops:
            before.setdefault(hop.far, []).append(near)
    return before


def edge_of(hops: list[Hop], direction: Direction = Direction.FORWARD) -> Edge:
    """Of hops that share their ends and their job."""
    near, far, stored, _ = hops[0]
    source, target = (near, far) if direction is Direction.FORWARD else (far, near)
    return Edge(shown(source), shown(target), stored.job, hops)
