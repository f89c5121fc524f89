"""The lineage of a field or of a dataset."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import TimedOut, TooLarge
from graph_lineage.model.time import NOW, When
from graph_lineage.services.lineage.blind_spots import BlindSpot, blind_spots, dataset_blind_spots
from graph_lineage.services.lineage.dataset_edges import DatasetEdge, dataset_edges_of
from graph_lineage.services.lineage.edges import Edge, edges_of
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.nodes import DatasetHop, plain
from graph_lineage.services.lineage.parallel_edges import AnyEdge, Bundles, bundled
from graph_lineage.services.lineage.traversal import Explored, Reach, Truncation, explore
from graph_lineage.services.lineage.walker import DatasetWalker, Direction, Hop, Walker


@dataclass
class FieldTrace:
    start: FieldView
    reach: Reach
    when: When
    indirect: bool
    explored: Explored[FieldView, Hop]
    walker: Walker

    @cached_property
    def edges(self) -> list[Edge]:
        return edges_of(self.explored.links)

    @cached_property
    def blind_spots(self) -> list[BlindSpot]:
        if self.explored.truncated is Truncation.TIMEOUT:
            return []
        return blind_spots(self.walker.session, self.walker, skipping=_over_the_limit(self.explored))

    def bundle_edges(self) -> list[list[Edge]]:
        """The edges as an answer lists them. If the limit leaves some out, the trace is marked as cut."""
        return _noting_cuts(bundled(self.edges, self.reach.limit), self.explored)


def _over_the_limit(explored: Explored[Any, Any]) -> set[Any]:
    """The limit bounds work, so blind spots are not looked for where it cut the trace."""
    return explored.has_more if explored.truncated is Truncation.LIMIT else set()


def _noting_cuts(found: Bundles[AnyEdge], explored: Explored[Any, Any]) -> list[list[AnyEdge]]:
    for edge in found.cut:
        explored.has_more.add(min(edge.source, edge.target, key=explored.depths.__getitem__))
        explored.truncated = Truncation.TIMEOUT if explored.truncated is Truncation.TIMEOUT else Truncation.LIMIT
    return found.edges


def trace_field(
    session: ReadSession,
    start: FieldView,
    reach: Reach,
    when: When = NOW,
    *,
    indirect: bool = True,
    guess: bool = False,
) -> FieldTrace:
    # Reading part of a node's edges is enough if the answer is cut at that node anyway. If not, all are read.
    for widest in (reach.widest, 0):
        walker = Walker(session, when, indirect=indirect, deep=reach.deep, widest=widest, guess=guess)
        explored = explore([start], reach, walker.step, session.time_left, shown)
        if not walker.links.cut.difference(*(it.node_ids for it in explored.has_more)):
            break
    return FieldTrace(start, reach, when, indirect, explored, walker)


@dataclass
class DatasetTrace:
    start: DatasetView
    reach: Reach
    when: When
    explored: Explored[DatasetView, DatasetHop]
    session: ReadSession

    @cached_property
    def blind_spots(self) -> list[BlindSpot]:
        if self.explored.truncated is Truncation.TIMEOUT:
            return []
        links, skipped = self.explored.links, _over_the_limit(self.explored)
        visited = {side: {self.start, *(plain(hop.far) for hop in hops)} - skipped for side, hops in links.items()}
        crossed = (hop.mapping for hops in links.values() for hop in hops)
        return dataset_blind_spots(self.session, visited, crossed, self.when)

    @cached_property
    def edges(self) -> list[DatasetEdge]:
        return dataset_edges_of(self.explored.links)

    def bundle_edges(self) -> list[list[DatasetEdge]]:
        return _noting_cuts(bundled(self.edges, self.reach.limit), self.explored)


def trace_dataset(session: ReadSession, start: DatasetView, reach: Reach, when: When = NOW) -> DatasetTrace:
    for widest in (reach.widest, 0):
        walker = DatasetWalker(session, when, deep=reach.deep, widest=widest)
        explored = explore([start], reach, walker.step, session.time_left, plain)
        if not walker.links.cut.difference(*(view.members for view in explored.has_more)):
            break
    return DatasetTrace(start, reach, when, explored, session)


def sources_by_target(
    session: ReadSession, starts: list[FieldView], reach: Reach
) -> dict[FieldView, dict[FieldView, Edge]]:
    """One search from all the starts. Keys of a whole write are not followed, and a cut answer is refused."""
    walker = Walker(session, NOW, deep=reach.deep)

    def step(frontier: list[FieldView], direction: Direction) -> Iterator[Hop]:
        return (hop for hop in walker.step(frontier, direction) if hop.flow.target)

    explored = explore(starts, reach, step, session.time_left, shown)
    if explored.truncated is Truncation.LIMIT:
        raise TooLarge(f"the lineage has more than {reach.limit} fields: ask for a smaller depth")
    if explored.truncated is Truncation.TIMEOUT:
        raise TimedOut("the query ran past its time limit: ask for a smaller depth")
    sources: dict[FieldView, dict[FieldView, Edge]] = {}
    for edge in sorted(edges_of(explored.links), key=lambda edge: (edge.source.sort_key, edge.job)):
        sources.setdefault(edge.target, {})[edge.source] = edge
    return sources
