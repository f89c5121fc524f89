"""What one event says about where one output comes from."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import orjson

from graph_lineage.model.names import DatasetName


class Transformation(NamedTuple):
    type: str
    subtype: str = ""
    description: str = ""
    masking: bool = False


IDENTITY = Transformation("DIRECT", "IDENTITY")


def is_direct(transformations: tuple[Transformation, ...]) -> bool:
    """A type that the spec lacks may carry the value too."""
    return not transformations or any(step.type != "INDIRECT" for step in transformations)


def is_masking(transformations: tuple[Transformation, ...]) -> bool:
    return any(step.masking for step in transformations)


def is_copy(transformations: tuple[Transformation, ...]) -> bool:
    """Whether the value is said to pass unchanged."""
    direct = [step for step in transformations if step.type != "INDIRECT"]
    return bool(direct) and all(step[:2] == IDENTITY[:2] and not step.masking for step in direct)


class Flow(NamedTuple):
    """`field` of `dataset` flows into the output's `target`. With no target it is a key of the whole write."""

    dataset: DatasetName
    field: str
    target: str
    transformations: tuple[Transformation, ...] = ()
    approximate: bool = False
    inferred: bool = False
    """Worked out from SQL, to fill a gap in lineage that the producer stated."""


class Reference(NamedTuple):
    """A column that a statement names. Dropping it breaks the statement, even if nothing flows from it."""

    dataset: DatasetName
    field: str


class Authority(IntEnum):
    """Where lineage was read from. Within one run a higher authority wins, whatever came later."""

    INFERRED = 0
    COLUMN_LINEAGE = 1
    OPERATIONS = 2
    EXPLICIT = 3


@dataclass(frozen=True, slots=True)
class Lineage:
    flows: tuple[Flow, ...] = ()
    targets: tuple[str, ...] = ()
    """Output fields that the statement names, those fed by no field included."""
    inputs: tuple[DatasetName, ...] | None = None
    """When given, replaces the assumption that every input of the run feeds this output."""
    authority: Authority = Authority.COLUMN_LINEAGE
    operations: str = ""
    """Content id of the steps inside the job, where they were reported."""
    unread: str = ""
    """Why its SQL gave no column lineage, or only part."""
    references: tuple[Reference, ...] = ()
    """Those that are the source of no flow."""

    @property
    def states_fields(self) -> bool:
        """False when it only lists input datasets, or only says why it has no columns."""
        return bool(self.flows or self.targets or not (self.inputs or self.unread or self.references))

    def joined(self, other: "Lineage") -> "Lineage":
        inputs = None if self.inputs is other.inputs is None else (*(self.inputs or ()), *(other.inputs or ()))
        return replace(other, flows=self.flows + other.flows, targets=self.targets + other.targets, inputs=inputs)

    def encode(self) -> bytes:
        """Canonical JSON: the same lineage in any order gives the same content id."""
        alike: dict[tuple[DatasetName, tuple[Transformation, ...], bool, bool], dict[str, list[str]]] = {}
        for dataset, field, target, steps, approximate, inferred in sorted(set(self.flows)):
            alike.setdefault((dataset, steps, approximate, inferred), {}).setdefault(target, []).append(field)
        flows = [
            {
                "dataset": dataset._asdict(),
                "transformations": [step._asdict() for step in steps],
                "approximate": approximate,
                "inferred": inferred,
                "sourcesByTarget": sources,
            }
            for (dataset, steps, approximate, inferred), sources in alike.items()
        ]
        return orjson.dumps(
            {
                "flows": flows,
                "targets": sorted({*self.targets, *(flow.target for flow in self.flows if flow.target)}),
                "inputs": None if self.inputs is None else [name._asdict() for name in sorted(set(self.inputs))],
                "authority": self.authority,
                "operations": self.operations,
                "unread": self.unread,
                "references": [{"dataset": it._asdict(), "field": field} for it, field in sorted(set(self.references))],
            }
        )

    @classmethod
    def decode(cls, content: bytes) -> "Lineage":
        parts, flows = orjson.loads(content), []
        for alike in parts["flows"]:
            dataset, steps = (
                DatasetName(**alike["dataset"]),
                tuple(Transformation(**it) for it in alike["transformations"]),
            )
            flows += [
                Flow(dataset, field, target, steps, alike["approximate"], alike["inferred"])
                for target, fields in alike["sourcesByTarget"].items()
                for field in fields
            ]
        inputs = None if parts["inputs"] is None else tuple(DatasetName(**name) for name in parts["inputs"])
        references = tuple(Reference(DatasetName(**it["dataset"]), it["field"]) for it in parts["references"])
        origin = Authority(parts["authority"]), parts["operations"]
        return cls(tuple(flows), tuple(parts["targets"]), inputs, *origin, parts["unread"], references)


class LineageOutline(NamedTuple):
    """The little of a lineage document that a mapping depends on."""

    sources: frozenset[str] = frozenset()
    explicit_inputs: bool = False
    states_fields: bool = False
    has_keys: bool = False
    inferred: bool = False
    operations: str = ""

    @classmethod
    def of(cls, lineage: Lineage) -> "LineageOutline":
        names = {*(lineage.inputs or ()), *(flow.dataset for flow in lineage.flows)}
        names.update(each.dataset for each in lineage.references)
        return cls(
            frozenset(name.id for name in names),
            lineage.inputs is not None,
            lineage.states_fields,
            any(not flow.target for flow in lineage.flows),
            lineage.authority == Authority.INFERRED,
            lineage.operations,
        )
