"""Every edge that begins or ends in a namespace, a few datasets at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from graph_lineage.graph.read_listings import dataset_ids
from graph_lineage.graph.read_staging import last_emptied
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.errors import NotFound
from graph_lineage.model.time import DAWN, When
from graph_lineage.services.lineage.dataset_edges import DatasetEdge, dataset_edges_of
from graph_lineage.services.lineage.edges import Edge, edges_of
from graph_lineage.services.lineage.nodes import AnyHop, dataset_of, is_past
from graph_lineage.services.lineage.walker import DatasetWalker, Direction, Walker

_DATASETS_AT_ONCE = 200

_Step = Callable[[list[Any], Direction], Iterable[AnyHop]]


class JobEdge(NamedTuple):
    edge: Edge | DatasetEdge
    job: Job | None


class NamespaceEdges:
    def __init__(self, session: ReadSession, namespace: str, when: When) -> None:
        self._session, self._when = session, when
        self._ids = dataset_ids(session, namespace)
        self._inside = set(self._ids)
        if not self._ids:
            raise NotFound(f"no dataset is in namespace {namespace[:200]!r}")

    def of_fields(self, *, indirect: bool = True) -> Iterator[JobEdge]:
        def edges(session: ReadSession, views: list[DatasetView]) -> Iterable[Edge]:
            fields = [view.field(key) for view in views for key in view.catalog.names]
            return edges_of(self._hops(Walker(session, self._when, indirect=indirect).step, fields))

        return self._in_batches(edges)

    def of_datasets(self) -> Iterator[JobEdge]:
        def edges(session: ReadSession, views: list[DatasetView]) -> Iterable[DatasetEdge]:
            return dataset_edges_of(self._hops(DatasetWalker(session, self._when).step, views))

        return self._in_batches(edges)

    def _in_batches(
        self, edges: Callable[[ReadSession, list[DatasetView]], Iterable[Edge | DatasetEdge]]
    ) -> Iterator[JobEdge]:
        # Only an edge into a staging table can come twice, with each batch that reads the table.
        given: set[tuple[str, str, str]] = set()
        for start in range(0, len(self._ids), _DATASETS_AT_ONCE):
            # A session of its own for each batch, so that memory does not grow with the namespace.
            session, ids = self._session.through(), self._ids[start : start + _DATASETS_AT_ONCE]
            views = session.datasets(ids)
            found = list(edges(session, [views[each] for each in ids]))
            jobs = session.jobs(edge.job for edge in found if edge.job)
            emptied = last_emptied(session, {dataset_of(edge.target) for edge in found})
            for edge in found:
                if (key := (edge.source.id, edge.target.id, edge.job)) not in given:
                    yield JobEdge(edge, jobs.get(edge.job))
                if emptied[dataset_of(edge.target)] > DAWN:
                    given.add(key)

    def _hops(self, step: _Step, nodes: list[Any]) -> dict[Direction, list[AnyHop]]:
        """Those that leave the namespace, and those into the nodes or into an emptied staging table on their way."""
        leaving = [hop for hop in step(nodes, Direction.FORWARD) if not self._is_inside(hop.far)]
        into: list[AnyHop] = []
        frontier = list(dict.fromkeys([*nodes, *(hop.far for hop in leaving)]))
        passed = set(frontier)
        while frontier:
            hops = list(step(frontier, Direction.BACKWARD))
            into += (hop for hop in hops if self._is_inside(hop.near))
            frontier = list(dict.fromkeys(hop.far for hop in hops if is_past(hop.far) and hop.far not in passed))
            passed.update(frontier)
        return {Direction.BACKWARD: into, Direction.FORWARD: leaving}

    def _is_inside(self, node: Any) -> bool:
        return dataset_of(node).id in self._inside
