"""Plain column lineage as steps: an edge's transformation is the one step between its READ and its WRITE."""

from collections import Counter
from collections.abc import Iterable

from graph_lineage.model.lineage import Transformation, is_masking
from graph_lineage.model.names import DatasetName
from graph_lineage.model.operation_slices import Slice
from graph_lineage.model.operations import Endpoint, Kind, Operation, Port
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.nesting import shown
from graph_lineage.services.lineage.walker import Direction, Hop


def stated_step(edge: Edge) -> Operation:
    how = edge.transformations
    return _step(_label(how), how, [Port("", edge.source.name)], edge.target.name, edge.approximate)


def stated_slice(hops: Iterable[Hop], direction: Direction) -> Slice:
    """The hops are those of one write. Sources that reach a target in the same way share a step."""
    uses: Counter[str] = Counter()

    def unique(name: str) -> str:
        uses[name] += 1
        return name if uses[name] == 1 else f"{name} ({uses[name]})"

    reads: dict[DatasetName, tuple[str, dict[str, None]]] = {}
    ways: dict[tuple[DatasetName, str, tuple[Transformation, ...], bool], dict[Port, None]] = {}
    for near, far, stored, flow in hops:
        source, target = map(shown, (far, near) if direction is Direction.BACKWARD else (near, far))
        output, dataset = target.dataset.name, source.dataset.name
        if dataset not in reads:
            reads[dataset] = unique(f"read {dataset.name}"), {}
        origin, fields = reads[dataset]
        fields[source.name] = None
        way = (output, target.name, flow.transformations, flow.approximate or stored.approximate)
        ways.setdefault(way, {})[Port(origin, source.name)] = None
    operations = [
        *(
            Operation(name, Kind.READ, (), tuple(fields), Endpoint(dataset))
            for dataset, (name, fields) in reads.items()
        ),
        *(_step(unique(_label(how)), how, ports, name, guess) for (_, name, how, guess), ports in ways.items()),
    ]
    # After a rename, one write can reach both the old name and its heirs.
    written: dict[DatasetName, list[Port]] = {}
    for (output, name, _, _), step in zip(ways, operations[len(reads) :], strict=True):
        written.setdefault(output, []).append(Port(step.name, name))
    writes = [
        Operation(unique(f"write {output.name}"), Kind.WRITE, tuple(written[output]), (), Endpoint(output))
        for output in sorted(written)
    ]
    emitted = {Port(operation.name, name) for operation in operations for name in operation.outputs}
    return Slice(
        (*operations, *writes), frozenset(emitted | {Port(it.name, port.name) for it in writes for port in it.inputs})
    )


def _label(how: tuple[Transformation, ...]) -> str:
    return ", ".join(dict.fromkeys(step.subtype or step.type for step in how)) or "DIRECT"


def _step(name: str, how: tuple[Transformation, ...], ports: Iterable[Port], target: str, guess: bool) -> Operation:
    return Operation(
        name,
        Kind.TRANSFORM,
        tuple(ports),
        (target,),
        description="; ".join(dict.fromkeys(step.description for step in how if step.description)),
        subtype=_label(how),
        masking=is_masking(how),
        approximate=guess,
    )
