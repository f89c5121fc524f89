"""The `fieldOperations` run facet: reading it, and the lineage that it states."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from graph_lineage.model.errors import BadInput
from graph_lineage.model.lineage import Authority, Lineage
from graph_lineage.model.names import DatasetName, content_id
from graph_lineage.model.operation_flows import end_to_end
from graph_lineage.model.operation_json import encode_operations
from graph_lineage.model.operations import (
    DIRECT_SUBTYPES,
    INDIRECT_SUBTYPES,
    MOST_OPERATIONS,
    Endpoint,
    Kind,
    Operation,
    OperationSet,
    Port,
)
from graph_lineage.model.secrets import redact_text
from graph_lineage.util.lenient import members

FACET = "fieldOperations"
NameDataset = Callable[[str, str], DatasetName]


@dataclass(frozen=True, slots=True)
class ReportedOperations:
    content: bytes
    """Canonical JSON of the set. It leaves out endpoint properties, which change from run to run."""
    inputs: tuple[DatasetName, ...]
    outputs: Mapping[DatasetName, Lineage]


def read_operations(
    facet: Any, job_namespace: str, name_dataset: NameDataset, name_operation: Callable[[str], str] = str
) -> ReportedOperations:
    """Raises BadInput, naming the operation at fault."""
    operations = parse_operations(facet, job_namespace, name_dataset, name_operation)
    content = encode_operations(operations)
    facet_id = content_id(content)
    flows = end_to_end(operations)
    inputs = {read.dataset for read in operations.reads}
    feeding = {output: {flow.dataset for flow in into} for output, into in flows.items()}
    unplaced = inputs.difference(*feeding.values())
    targets: dict[DatasetName, dict[str, None]] = {output: {} for output in flows}
    for write in operations.writes:
        targets[write.dataset].update(dict.fromkeys(port.name for port in write.inputs))
    outputs = {
        output: Lineage(
            flows=tuple(into),
            targets=tuple(targets[output]),
            inputs=tuple(sorted(feeding[output] | unplaced)) if len(flows) > 1 else None,
            authority=Authority.OPERATIONS,
            operations=facet_id,
        )
        for output, into in flows.items()
    }
    return ReportedOperations(content, tuple(sorted(inputs)), outputs)


def parse_operations(
    facet: Any,
    job_namespace: str = "",
    name_dataset: NameDataset = DatasetName,
    name_operation: Callable[[str], str] = str,
) -> OperationSet:
    try:
        wire = _Facet.model_validate(facet)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        problem = "Input should be an object" if first["type"] == "model_type" else first["msg"]
        raise BadInput(f"{FACET}{place}: {problem}") from None
    for each in wire.operations:
        each.name, each.affects = name_operation(each.name), each.affects and list(map(name_operation, each.affects))
        for field in each.inputs:
            field.origin = name_operation(field.origin)
    return OperationSet(_bound(wire.operations, job_namespace, name_dataset))


def endpoint_properties(facet: Any) -> dict[str, tuple[tuple[str, str], ...]]:
    """By the name of each READ and WRITE that has any. It does not check the set again."""
    listed = members(facet).get("operations")
    return {
        name: properties
        for wire in map(members, listed if isinstance(listed, list) else ())
        if isinstance(name := wire.get("name"), str)
        and (properties := _pairs(members(members(wire.get("source") or wire.get("destination")).get("properties"))))
    }


def _upper(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


_Name = Annotated[str, Field(min_length=1)]


class _Wire(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class _Endpoint(_Wire):
    name: _Name
    namespace: str = ""
    properties: dict[str, Any] = {}


class _Field(_Wire):
    name: _Name
    origin: str = ""


class _Operation(_Wire):
    name: _Name
    type: Annotated[Kind | None, BeforeValidator(_upper)] = None
    description: str = ""
    stage: str = ""
    properties: dict[str, Any] = {}
    line: Annotated[int, Field(ge=0, lt=2**31)] = 0
    source: Annotated[_Endpoint | None, BeforeValidator(_named)] = None
    destination: Annotated[_Endpoint | None, BeforeValidator(_named)] = None
    inputs: list[Annotated[_Field, BeforeValidator(_named)]] = []
    outputs: list[Annotated[_Field, BeforeValidator(_named)]] = []
    subtype: Annotated[str, BeforeValidator(_upper)] = "TRANSFORMATION"
    masking: bool = False
    approximate: bool = False
    affects: list[str] | None = None


class _Facet(_Wire):
    operations: Annotated[list[_Operation], Field(max_length=MOST_OPERATIONS)]


def _bound(operations: list[_Operation], job_namespace: str, name_dataset: NameDataset) -> Iterator[Operation]:
    """An input without an origin comes from the nearest earlier operation that emits its name."""
    producers: dict[str, str] = {}
    for wire in operations:
        kind = wire.type or (Kind.READ if wire.source else Kind.WRITE if wire.destination else Kind.TRANSFORM)
        if wire.subtype not in DIRECT_SUBTYPES + INDIRECT_SUBTYPES:
            known = ", ".join(DIRECT_SUBTYPES + INDIRECT_SUBTYPES)
            raise BadInput(f"operation {wire.name!r} has subtype {wire.subtype!r}, which is none of {known}")
        inputs = [] if kind is Kind.READ else [_port(field, wire.name, producers) for field in wire.inputs]
        outputs = [] if kind is Kind.WRITE else [field.name for field in wire.outputs]
        end = {Kind.READ: wire.source, Kind.WRITE: wire.destination}.get(kind)
        yield Operation(
            name=wire.name,
            kind=kind,
            inputs=tuple(dict.fromkeys(inputs)),
            outputs=tuple(dict.fromkeys(outputs)),
            endpoint=_endpoint(end, job_namespace, name_dataset) if end else None,
            description=redact_text(wire.description),
            stage=redact_text(_stage(wire)),
            line=wire.line,
            subtype=wire.subtype,
            masking=wire.masking,
            approximate=wire.approximate,
            affects=None if wire.affects is None else tuple(sorted(set(wire.affects))),
        )
        producers.update(dict.fromkeys(outputs, wire.name))


def _port(field: _Field, consumer: str, producers: Mapping[str, str]) -> Port:
    origin = field.origin or producers.get(field.name)
    if origin is None:
        raise BadInput(f"operation {consumer!r} takes {field.name!r} from an unknown origin: nothing before emits it")
    return Port(origin, field.name)


def _endpoint(wire: _Endpoint, job_namespace: str, name_dataset: NameDataset) -> Endpoint:
    return Endpoint(name_dataset(wire.namespace or job_namespace, wire.name), _pairs(wire.properties))


def _pairs(properties: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((key, _text(value)) for key, value in properties.items() if value is not None))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _stage(wire: _Operation) -> str:
    """CDAP's design keeps the stage among the properties, and CDAP itself names operations `<stage>.<name>`."""
    prefix, dot, _ = wire.name.partition(".")
    return wire.stage or _text(wire.properties.get("stage") or "") or (prefix if dot else "")
