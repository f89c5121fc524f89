"""End-to-end field edges of an operation set: which read field reaches which written field, and how."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from graph_lineage.model.errors import TooLarge
from graph_lineage.model.lineage import Flow, Transformation
from graph_lineage.model.names import DatasetName
from graph_lineage.model.operations import DIRECT_SUBTYPES, Kind, Operation, OperationSet, Port

MOST_LINKS = 2_000_000
"""Pairs of a source field and an input or written field that it reaches, over the whole set."""


class _Route(NamedTuple):
    """What happened to a value along one chain of operations."""

    subtype: str = "IDENTITY"
    masking: bool = False
    approximate: bool = False


_Sources = dict[tuple[DatasetName, str], frozenset[_Route]]
_UNTOUCHED = frozenset([_Route()])


def end_to_end(operations: OperationSet) -> dict[DatasetName, list[Flow]]:
    """The flows into each written dataset, sorted."""
    reach, summary = _Reach(operations), cache(_summary)
    targets: dict[DatasetName, dict[str, list[_Sources]]] = {}
    for write in operations.writes:
        feeds = targets.setdefault(write.dataset, {})
        for port in write.inputs:
            feeds.setdefault(port.name, []).append(reach.of(port))
        for selector in operations.row_selectors:
            reach.spend(1)
            if selector.selects_rows_of(write):
                feeds.setdefault("", []).append(reach.of(Port(selector.name, "")))
    return {
        output: sorted(
            Flow(dataset, field, target, *summary(routes))
            for target, parts in feeds.items()
            for (dataset, field), routes in reach.merge(parts).items()
        )
        for output, feeds in targets.items()
    }


class _Reach:
    def __init__(self, operations: OperationSet) -> None:
        self._operations = operations
        self._links = 0
        self._then = cache(_then)
        self._after: dict[str, _Sources] = {}
        for operation in operations:
            if operation.kind is Kind.TRANSFORM and not operation.drops:
                self._after[operation.name] = self._through(operation)

    def of(self, port: Port) -> _Sources:
        origin = self._operations[port.origin]
        if origin.kind is Kind.READ:
            return {(origin.dataset, port.name): _UNTOUCHED}
        return self._after[origin.name]

    def merge(self, parts: Iterable[_Sources]) -> _Sources:
        merged: _Sources = {}
        for part in parts:
            self.spend(len(part))
            for source, routes in part.items():
                merged[source] = merged[source] | routes if source in merged else routes
        return merged

    def spend(self, links: int) -> None:
        self._links += links
        if self._links > MOST_LINKS:
            raise TooLarge(f"the operations link more than {MOST_LINKS:,} pairs of fields")

    def _through(self, operation: Operation) -> _Sources:
        step = _Route(operation.subtype, operation.masking, operation.approximate)
        # All the outputs of one TRANSFORM have the same sources, so one of them stands for the rest.
        ports = {port.origin if port.origin in self._after else port: port for port in operation.inputs}
        return {source: self._then(routes, step) for source, routes in self.merge(map(self.of, ports.values())).items()}


def _then(routes: frozenset[_Route], step: _Route) -> frozenset[_Route]:
    return frozenset(
        _Route(
            max(step.subtype, route.subtype, key=_strength),
            route.masking or step.masking,
            route.approximate or step.approximate,
        )
        for route in routes
    )


def _strength(subtype: str) -> int:
    return DIRECT_SUBTYPES.index(subtype) if subtype in DIRECT_SUBTYPES else len(DIRECT_SUBTYPES)


def _summary(routes: frozenset[_Route]) -> tuple[tuple[Transformation, ...], bool]:
    """An edge masks only if no route carries the value in the clear, and is a guess only if every route is."""
    direct = [route for route in routes if route.subtype in DIRECT_SUBTYPES]
    transformations = {Transformation("INDIRECT", route.subtype) for route in routes if route not in direct}
    if direct:
        subtype = max((route.subtype for route in direct), key=_strength)
        transformations.add(Transformation("DIRECT", subtype, masking=all(route.masking for route in direct)))
    return tuple(sorted(transformations)), all(route.approximate for route in direct or routes)
