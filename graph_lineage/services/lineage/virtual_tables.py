"""A run that writes a virtual table also writes the table that it is defined over.

A run's edge into a virtual field also leads into each field that a writable definition copies unchanged into that one,
through any number of virtual tables. The run and the definitions must all count at the time asked for. At an instant,
the edge does not lead into a table that has been dropped or truncated since the run, nor from a field into itself.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from graph_lineage.graph.read_lineage import has_any
from graph_lineage.graph.read_staging import Reading, has_staging, layers, next_emptied
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import FOREVER, When
from graph_lineage.services.lineage.nodes import AnyHop, Step, dataset_of, spread


def stacked(session: ReadSession, views: Iterable[DatasetView], *, over: bool) -> dict[DatasetView, list[DatasetView]]:
    """The virtual tables ever defined over each dataset, at any remove. Or else the tables under it."""

    def beyond(level: list[DatasetView]) -> dict[DatasetView, set[DatasetView]]:
        found = layers(session, level)
        return {view: found[view].over if over else found[view].under for view in level}

    return spread(views, beyond)


class WritesThrough:
    def __init__(self, session: ReadSession, when: When, step: Step, copies: Callable[[AnyHop], bool]) -> None:
        """`copies`: whether a hop of a writable definition leaves the value unchanged."""
        self._session, self._when, self._step, self._copies = session, when, step, copies

    def step(self, nodes: list[Any], backward: bool) -> Iterable[AnyHop]:
        if not has_any(self._session, "writable"):
            return self._step(nodes, backward)
        hops = list(self._step(nodes, backward))
        landed = list(self._into(nodes) if backward else self._out_of(hops))
        return [*hops, *self._still_there([hop for hop in landed if hop.near is not hop.far], backward)]

    def _into(self, nodes: list[Any]) -> Iterator[AnyHop]:
        under: dict[Any, list[Any]] = {}
        for node, virtual in self._copied(nodes, backward=False).items():
            for each in virtual:
                under.setdefault(each, []).append(node)
        for hop in self._step(list(under), True) if under else ():
            if not hop.mapping.defined:
                yield from (hop._replace(near=node) for node in under[hop.near])

    def _out_of(self, hops: list[AnyHop]) -> Iterator[AnyHop]:
        written = [hop for hop in hops if not hop.mapping.defined]
        under = self._copied([hop.far for hop in written], backward=True)
        return (hop._replace(far=node) for hop in written for node in under[hop.far])

    def _copied(self, nodes: list[Any], *, backward: bool) -> dict[Any, list[Any]]:
        """Backward, what lies under each virtual node. Forward, the virtual nodes over each."""

        def beyond(level: list[Any]) -> dict[Any, list[Any]]:
            known = layers(self._session, map(dataset_of, level))
            level = [it for it in level if (known[dataset_of(it)].under if backward else known[dataset_of(it)].over)]
            found: dict[Any, list[Any]] = {}
            for hop in self._step(level, backward) if level else ():
                if hop.mapping.writable and self._copies(hop):
                    found.setdefault(hop.near, []).append(hop.far)
            return found

        return spread(nodes, beyond)

    def _still_there(self, hops: list[AnyHop], backward: bool) -> list[AnyHop]:
        if not has_staging(self._when, self._session):
            return hops
        instant = self._when.instant
        writes = [Reading(hop.mapping, dataset_of(hop.near if backward else hop.far), instant) for hop in hops]
        emptied = next_emptied(self._session, writes)
        return [hop for hop, it in zip(hops, writes, strict=True) if emptied[it] > min(instant, FOREVER - 1)]
