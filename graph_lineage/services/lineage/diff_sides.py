"""One side of a diff: lineage at an instant or in a window, and any other edge of that time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Generic, TypeVar

from graph_lineage.graph.read_staging import last_emptied
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, At, When, Window, last_instant
from graph_lineage.services.lineage.blind_spots import BlindSpot, BlindSpotKind, blind_spots
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.nodes import AnyHop, dataset_of, plain
from graph_lineage.services.lineage.traces import DatasetTrace
from graph_lineage.services.lineage.traversal import Explored, Reach, explore
from graph_lineage.services.lineage.walker import DatasetWalker, Direction, Walker

Node = TypeVar("Node", bound=FieldView | DatasetView)
Hops = Mapping[Direction, list[AnyHop]]


class Side(ABC, Generic[Node]):
    """A window has its own writes and all that is in force at its end, so a job that did not run keeps its edges."""

    def __init__(self, session: ReadSession, start: Node, reach: Reach, when: When) -> None:
        self._start = start
        self._session, self._reach, self._when, self._end = session, reach, when, At(last_instant(when))
        self._in_force = self._walker(self._end)
        self._written = self._walker(when) if isinstance(when, Window) else None
        self._in_window: set[StoredMapping] = set()
        self.explored: Explored[Node, AnyHop] = explore([start], reach, self._step, session.time_left, self._shown)

    @abstractmethod
    def _walker(self, when: When) -> Any: ...

    @abstractmethod
    def _shown(self, node: Node) -> Node: ...

    @abstractmethod
    def _blind_spots(self, walker: Any) -> list[BlindSpot]: ...

    def _step(self, nodes: list[Any], direction: Direction) -> Iterator[AnyHop]:
        yield from self._in_force.step(nodes, direction)
        for hop in self._written.step(dict.fromkeys(map(plain, nodes)), direction) if self._written else ():
            self._in_window.add(hop.mapping)
            yield hop

    def blind_spots(self) -> list[BlindSpot]:
        """A window whose runs all failed still has the edges in force at its end, so that is none."""
        within = self._blind_spots(self._written) if self._written else []
        failed = BlindSpotKind.ONLY_FAILED_RUNS
        return [*self._blind_spots(self._in_force), *(it for it in within if it.kind is not failed)]

    def time_of(self, mappings: Iterable[StoredMapping]) -> When:
        """Where to look for their runs. Edges that no run of a window made are as of its end."""
        return self._end if self._in_window.isdisjoint(mappings) else self._when

    def hops_like(self, *traced: Hops) -> Hops:
        """The hops of this time between the nodes that these hops join, whether or not its own trace got there."""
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
        ends = {self._ends(hop, way) for each in traced for way, hops in each.items() for hop in hops}
        return {way: [hop for hop in hops if self._ends(hop, way) in ends] for way, hops in found.items()}

    def _ends(self, hop: AnyHop, direction: Direction) -> tuple[Node, Node]:
        """The source and the target."""
        near, far = self._shown(hop.near), self._shown(hop.far)
        return (far, near) if direction is Direction.BACKWARD else (near, far)

    def _finished(self, direction: Direction) -> set[Any]:
        """The nodes whose hops the trace has in full."""
        reached = {self._start, *(hop.far for hop in self.explored.links[direction])}
        return {node for node in reached if self._shown(node) not in self.explored.has_more}

    def _into_emptied(self, hops: list[AnyHop]) -> Iterator[AnyHop]:
        """An emptied table has no lineage of its own. Its edges hold while its rows lead on, as its sources show."""
        emptied = last_emptied(self._session, {dataset_of(hop.near) for hop in hops})
        staged = [hop for hop in hops if emptied[dataset_of(hop.near)] != DAWN]
        ends = {self._ends(hop, Direction.BACKWARD) for hop in staged}
        onward = self._in_force.step(dict.fromkeys(plain(hop.far) for hop in staged), Direction.FORWARD)
        return (hop for hop in onward if self._ends(hop, Direction.FORWARD) in ends) if staged else iter(())


class FieldSide(Side[FieldView]):
    def __init__(self, session: ReadSession, start: FieldView, reach: Reach, when: When, *, indirect: bool) -> None:
        self._indirect = indirect
        super().__init__(session, start, reach, when)

    def _walker(self, when: When) -> Walker:
        return Walker(self._session, when, indirect=self._indirect, deep=self._reach.deep)

    def _shown(self, node: FieldView) -> FieldView:
        return shown(node)

    def _blind_spots(self, walker: Walker) -> list[BlindSpot]:
        return blind_spots(self._session, walker)


class DatasetSide(Side[DatasetView]):
    def _walker(self, when: When) -> DatasetWalker:
        return DatasetWalker(self._session, when, deep=self._reach.deep)

    def _shown(self, node: DatasetView) -> DatasetView:
        return plain(node)

    def _blind_spots(self, walker: DatasetWalker) -> list[BlindSpot]:
        return DatasetTrace(self._start, self._reach, walker.when, self.explored, self._session).blind_spots
