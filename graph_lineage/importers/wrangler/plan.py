"""Operations under construction. A parser's outputs are learnt only as later steps name them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from graph_lineage.model.errors import TooLarge
from graph_lineage.model.operation_flows import MOST_LINKS
from graph_lineage.model.operations import MOST_OPERATIONS, Endpoint, Kind, Operation, OperationSet, Port

UNKNOWN_INPUT = "*"


class Step(NamedTuple):
    """What an operation is part of: a directive (it has a line), or something that a stage does by itself."""

    stage: str
    action: str
    description: str = ""
    line: int = 0
    approximate: bool = False


class Note(NamedTuple):
    stage: str
    line: int
    message: str


@dataclass(eq=False)
class Draft:
    name: str
    step: Step
    inputs: list[Port]
    subtype: str = "TRANSFORMATION"
    masking: bool = False
    approximate: bool = False
    kind: Kind = Kind.TRANSFORM
    endpoint: Endpoint | None = None
    outputs: dict[str, None] = field(default_factory=dict)
    placeholder: str = ""
    """Stands for a parser's outputs if none is ever named, since having no outputs means dropping the inputs."""
    affects: list[str] | None = None
    unseen_inputs: list[tuple["Draft", frozenset[str]]] = field(default_factory=list)
    """READs of unknown columns. It takes whatever they turn out to have, but for these case-folded names."""

    def emit(self, name: str) -> Port:
        self.outputs[name] = None
        return Port(self.name, name)

    def settle_unseen_inputs(self) -> None:
        for read, excepted in self.unseen_inputs:
            names = [name for name in read.outputs if name.casefold() not in excepted and name != UNKNOWN_INPUT]
            self.inputs += [Port(read.name, name) for name in names]
        if not self.inputs:
            # Without this it would read as generated from nothing.
            self.inputs = [read.emit(UNKNOWN_INPUT) for read, _ in self.unseen_inputs]
        self.unseen_inputs = []

    def finished(self) -> Operation:
        return Operation(
            name=self.name,
            kind=self.kind,
            inputs=tuple(dict.fromkeys(self.inputs)),
            outputs=tuple(self.outputs or filter(None, [self.placeholder])),
            endpoint=self.endpoint,
            description=self.step.description,
            stage=self.step.stage,
            line=self.step.line,
            subtype=self.subtype,
            masking=self.masking,
            approximate=self.approximate,
            affects=None if self.affects is None else tuple(self.affects),
        )


class Plan:
    def __init__(self) -> None:
        self.drafts: dict[str, Draft] = {}
        self.notes: dict[Note, None] = {}
        self._uses: Counter[str] = Counter()
        self._links = 0

    def add(self, step: Step, inputs: Iterable[Port] = (), subtype: str = "TRANSFORMATION") -> Draft:
        name = base = f"{step.stage}.{step.action}"
        while name in self.drafts:
            self._uses[base] += 1
            name = f"{base} ({self._uses[base] + 1})"
        draft = self.drafts[name] = Draft(name, step, list(inputs), subtype, approximate=step.approximate)
        self._links += len(draft.inputs)
        if len(self.drafts) > MOST_OPERATIONS or self._links > MOST_LINKS:
            raise TooLarge(f"the lineage needs more than {MOST_OPERATIONS:,} operations or {MOST_LINKS:,} inputs")
        return draft

    def note(self, step: Step, message: str) -> None:
        self.notes[Note(step.stage, step.line, message)] = None

    def operations(self) -> OperationSet:
        for draft in self.drafts.values():
            draft.settle_unseen_inputs()
        return OperationSet(draft.finished() for draft in self.drafts.values())

    def approximate_stages(self) -> list[str]:
        return list(dict.fromkeys(draft.step.stage for draft in self.drafts.values() if draft.approximate))
