"""One side of a diff: a field's lineage at an instant or in a window, and any other edge of that time."""

from collections.abc import Iterable, Iterator, Mapping

from graph_lineage.graph.read_staging import last_emptied
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, At, When, Window, last_instant
from graph_lineage.services.lineage.blind_spots import BlindSpot, BlindSpotKind, blind_spots
from graph_lineage.services.lineage.edges import Edge, edges_of
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.nodes import plain
from graph_lineage.services.lineage.traversal import Reach, explore
from graph_lineage.services.lineage.walker import Direction, Hop, Walker

Hops = Mapping[Direction, list[Hop]]


class Side:
    """A window has its own writes and all that is in force at its end, so a job that did not run keeps its edges."""

    def __init__(self, session: ReadSession, start: FieldView, reach: Reach, when: When, *, indirect: bool) -> None:
        self._session, self._start, self._when, self._end = session, start, when, At(last_instant(when))
        self._in_force = Walker(session, self._end, indirect=indirect, deep=reach.deep)
        self._written = Walker(session, when, indirect=indirect, deep=reach.deep) if isinstance(when, Window) else None
        self._in_window: set[StoredMapping] = set()
        self.explored = explore(start, reach, self._step, session.time_left, shown)

    def _step(self, fields: list[FieldView], direction: Direction) -> Iterator[Hop]:
        yield from self._in_force.step(fields, direction)
        for hop in self._written.step(dict.fromkeys(map(plain, fields)), direction) if self._written else ():
            self._in_window.add(hop.mapping)
            yield hop

    def blind_spots(self) -> list[BlindSpot]:
        """A window whose runs all failed still has the edges in force at its end, so that is none."""
        within = blind_spots(self._session, self._written) if self._written else []
        failed = BlindSpotKind.ONLY_FAILED_RUNS
        return [*blind_spots(self._session, self._in_force), *(it for it in within if it.kind is not failed)]

    def time_of(self, edges: Iterable[Edge]) -> When:
        """Where to look for their runs. Edges that no run of a window made are as of its end."""
        made_within = any(hop.mapping in self._in_window for edge in edges for hop in edge.hops)
        return self._when if made_within else self._end

    def edges_like(self, *traced: Hops) -> list[Edge]:
        """The edges of this time between the fields that these hops join, whether or not its own trace got there."""
        found = {direction: list(hops) for direction, hops in self.explored.links.items()}
        for direction in self.explored.links:
            finished = self._finished(direction)
            # A staging table that the trace passed as it once was may have other edges now.
            unsure = [hop for each in traced for hop in each[direction] if plain(hop.near) not in finished]
            found[direction] += self._step(list(dict.fromkeys(plain(hop.near) for hop in unsure)), direction)
            if direction is Direction.BACKWARD:
                passed = set(map(plain, finished))
                unreached = [hop for hop in unsure if plain(hop.near) not in passed]
                found[Direction.FORWARD] = [*found.get(Direction.FORWARD, ()), *self._into_emptied(unreached)]
        ends = {(edge.source, edge.target) for each in traced for edge in edges_of(each)}
        return [edge for edge in edges_of(found) if (edge.source, edge.target) in ends]

    def _finished(self, direction: Direction) -> set[FieldView]:
        """The fields whose hops the trace has in full."""
        reached = {self._start, *(hop.far for hop in self.explored.links[direction])}
        return {field for field in reached if shown(field) not in self.explored.has_more}

    def _into_emptied(self, hops: list[Hop]) -> Iterator[Hop]:
        """An emptied table has no lineage of its own. Its edges hold while its rows lead on, as its sources show."""
        emptied = last_emptied(self._session, {hop.near.dataset for hop in hops})
        staged = [hop for hop in hops if emptied[hop.near.dataset] != DAWN]
        ends = {(shown(hop.far), shown(hop.near)) for hop in staged}
        onward = self._in_force.step(dict.fromkeys(plain(hop.far) for hop in staged), Direction.FORWARD)
        return (hop for hop in onward if (shown(hop.near), shown(hop.far)) in ends) if staged else iter(())
