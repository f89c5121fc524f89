"""Columns' histories, as JSON and as the lines of a tree."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graph_lineage.importers.wrangler.history import History, Source
from graph_lineage.model.operations import INDIRECT_SUBTYPES, Kind, Operation, OperationSet, Port

_WIDEST_MARGIN = 90


def as_json(columns: Mapping[str, History], *, with_datasets: bool) -> dict[str, Any]:
    def sources(found: tuple[Source, ...]) -> list[Any]:
        return [{"dataset": it.dataset.name, "field": it.column} if with_datasets else it.column for it in found]

    return {
        name: {
            "sources": sources(history.sources),
            "steps": [
                {
                    "stage": touch.step.stage,
                    "line": touch.step.line or None,
                    "directive": touch.step.action,
                    "text": touch.step.description,
                    "inputs": touch.inputs,
                    "outputs": touch.outputs,
                    "approximate": touch.approximate,
                }
                for touch in history.touches
            ],
            "indirectSources": sources(history.indirect_sources),
            "approximate": history.approximate,
        }
        for name, history in columns.items()
    }


class Tree:
    """A column's history, newest step first. It branches where a step has several inputs."""

    def __init__(self, operations: OperationSet, *, with_datasets: bool, with_stages: bool) -> None:
        self._operations, self._with_datasets, self._with_stages = operations, with_datasets, with_stages

    def sources(self, sources: Iterable[Source]) -> str:
        return ", ".join(map(self._source, sources))

    def lines(self, ports: tuple[Port, ...]) -> Iterator[str]:
        shown: set[str] = set()
        waiting = _branches(ports, "  ")
        while waiting:
            port, lead, margin = waiting.pop()
            operation = self._operations[port.origin]
            if operation.kind is Kind.READ:
                yield f"{lead}input {self._source(Source(operation.dataset, port.name))}"
                continue
            if lead != margin:
                yield lead + port.name
            again = operation.name in shown
            shown.add(operation.name)
            yield margin + self._step(operation) + (" (as above)" if again and operation.inputs else "")
            if not again and operation.subtype not in INDIRECT_SUBTYPES:
                waiting += _branches(operation.inputs, margin)

    def _step(self, operation: Operation) -> str:
        stage = operation.stage if self._with_stages else ""
        place = ", ".join(filter(None, (stage, f"line {operation.line}" if operation.line else "")))
        text = " ".join(operation.description.splitlines())
        return (f"{place}: {text}" if place else text) + (" (approximate)" if operation.approximate else "")

    def _source(self, source: Source) -> str:
        return f"{source.dataset.name}.{source.column}" if self._with_datasets else source.column


def _branches(ports: tuple[Port, ...], margin: str) -> list[tuple[Port, str, str]]:
    """Each port with what precedes its first line and its later ones, the last port first."""
    if len(ports) <= 1:
        return [(port, margin, margin) for port in ports]
    margin = margin[:_WIDEST_MARGIN]
    last, *others = reversed(ports)
    return [(last, margin + "└─ ", margin + "   "), *((port, margin + "├─ ", margin + "│  ") for port in others)]
