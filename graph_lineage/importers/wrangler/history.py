"""Each written column's history: the steps that made it, and the input columns that it came from."""

from dataclasses import dataclass
from typing import NamedTuple

from graph_lineage.importers.wrangler.plan import Plan, Step
from graph_lineage.model.lineage import is_direct
from graph_lineage.model.names import DatasetName
from graph_lineage.model.operation_flows import end_to_end
from graph_lineage.model.operations import INDIRECT_SUBTYPES, Kind, OperationSet, Port


class Source(NamedTuple):
    dataset: DatasetName
    column: str


@dataclass(frozen=True)
class Touch:
    """One step, with only the outputs that the column needs."""

    step: Step
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    approximate: bool


@dataclass(frozen=True)
class History:
    ports: tuple[Port, ...]
    sources: tuple[Source, ...]
    """The inputs that its value derives from."""
    indirect_sources: tuple[Source, ...]
    """The inputs that decide which rows there are, and feed no value."""
    touches: tuple[Touch, ...]

    @property
    def approximate(self) -> bool:
        return any(touch.approximate for touch in self.touches)


def histories(plan: Plan, operations: OperationSet) -> dict[DatasetName, dict[str, History]]:
    order = {name: position for position, name in enumerate(plan.drafts)}
    stages = list(dict.fromkeys(draft.step.stage for draft in plan.drafts.values()))
    rank = {name: (stages.index(it.step.stage), it.step.line or len(order) << 20) for name, it in plan.drafts.items()}
    answer: dict[DatasetName, dict[str, History]] = {}
    for dataset, flows in end_to_end(operations).items():
        written: dict[str, list[Port]] = {}
        for port in (port for write in operations.writes if write.dataset == dataset for port in write.inputs):
            written.setdefault(port.name, []).append(port)
        sources: dict[tuple[str, bool], list[Source]] = {}
        for flow in flows:
            direct = is_direct(flow.transformations)
            sources.setdefault((flow.target, direct), []).append(Source(flow.dataset, flow.field))
        answer[dataset] = {}
        for name, ports in written.items():
            needed = _needed(operations, ports)
            steps = sorted(needed, key=lambda it: (rank[it], order[it]))
            answer[dataset][name] = History(
                tuple(ports),
                tuple(sources.get((name, True), ())),
                tuple(sorted({*sources.get((name, False), ()), *sources.get(("", False), ())})),
                _touches(plan, operations, {it: needed[it] for it in steps}),
            )
    return answer


def _needed(operations: OperationSet, ports: list[Port]) -> dict[str, dict[str, None]]:
    """The TRANSFORMs behind some fields, each with those of its outputs that lead there."""
    needed: dict[str, dict[str, None]] = {}
    waiting = list(ports)
    while waiting:
        port = waiting.pop()
        origin = operations[port.origin]
        if origin.kind is Kind.TRANSFORM:
            if origin.name not in needed and origin.subtype not in INDIRECT_SUBTYPES:
                waiting += reversed(origin.inputs)
            needed.setdefault(origin.name, {})[port.name] = None
    return needed


def _touches(plan: Plan, operations: OperationSet, needed: dict[str, dict[str, None]]) -> tuple[Touch, ...]:
    """A directive that became several operations is still one step."""
    by_step: dict[Step, list[str]] = {}
    for name in needed:
        by_step.setdefault(plan.drafts[name].step._replace(approximate=False), []).append(name)
    return tuple(
        Touch(
            step,
            tuple(dict.fromkeys(port.name for name in names for port in operations[name].inputs)),
            tuple(dict.fromkeys(output for name in names for output in needed[name])),
            any(operations[name].approximate for name in names),
        )
        for step, names in by_step.items()
    )
