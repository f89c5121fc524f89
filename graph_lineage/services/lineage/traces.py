"""The lineage of a field or of a dataset."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timing import mappings_in_force
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import NOW, When
from graph_lineage.services.lineage.edges import Edge, edges_of
from graph_lineage.services.lineage.looking_ahead import look_ahead
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.traversal import Explored, Reach, explore
from graph_lineage.services.lineage.walker import Direction, Hop, Walker


@dataclass
class FieldTrace:
    start: FieldView
    reach: Reach
    when: When
    indirect: bool
    explored: Explored[FieldView, Hop]
    approximate: list[StoredMapping]

    @cached_property
    def edges(self) -> list[Edge]:
        return edges_of(self.explored.links)


def trace_field(
    session: ReadSession, start: FieldView, reach: Reach, when: When = NOW, *, indirect: bool = True
) -> FieldTrace:
    look_ahead(session, start.dataset, reach, when, fields=True)
    walker = Walker(session, when, indirect=indirect)
    explored = explore(start, reach, walker.step, session.time_left, shown)
    return FieldTrace(start, reach, when, indirect, explored, list(walker.approximate))


class DatasetHop(NamedTuple):
    near: DatasetView
    far: DatasetView
    mapping: StoredMapping


class DatasetEdge(NamedTuple):
    source: DatasetView
    target: DatasetView
    job: str


@dataclass
class DatasetTrace:
    start: DatasetView
    reach: Reach
    when: When
    explored: Explored[DatasetView, DatasetHop]

    @cached_property
    def edges(self) -> dict[DatasetEdge, list[StoredMapping]]:
        edges: dict[DatasetEdge, list[StoredMapping]] = {}
        for direction, hops in self.explored.links.items():
            for near, far, stored in hops:
                ends = (far, near) if direction is Direction.BACKWARD else (near, far)
                edges.setdefault(DatasetEdge(*ends, stored.mapping.job), []).append(stored)
        return edges


def dataset_step(
    session: ReadSession, when: When, frontier: list[DatasetView], direction: Direction
) -> Iterator[DatasetHop]:
    if direction is Direction.BACKWARD:
        writes = [
            (view, each) for view, found in mappings_in_force(session, frontier, when).items() for each in found.inputs
        ]
        views = session.datasets(source for _, each in writes for source in each.mapping.inputs)
        return (DatasetHop(view, views[source], each) for view, each in writes for source in each.mapping.inputs)
    readers = session.readers(frontier)
    in_force = mappings_in_force(session, (output for fed in readers.values() for output in fed), when)
    return (
        DatasetHop(view, output, each)
        for view, fed in readers.items()
        for output in fed
        for each in in_force[output].inputs
        if view.is_read_by(each)
    )


def trace_dataset(session: ReadSession, start: DatasetView, reach: Reach, when: When = NOW) -> DatasetTrace:
    look_ahead(session, start, reach, when, fields=False)
    explored = explore(start, reach, partial(dataset_step, session, when), session.time_left)
    return DatasetTrace(start, reach, when, explored)
