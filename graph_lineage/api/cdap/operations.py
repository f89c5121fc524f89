"""Routes that give the steps inside jobs."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from graph_lineage.api.cdap.entities import Json, Program
from graph_lineage.api.cdap.fields import SIDES
from graph_lineage.api.cdap.question import Question
from graph_lineage.graph.read_runs import newest_first
from graph_lineage.model.catalog import Run
from graph_lineage.model.operations import Kind, Operation, Port
from graph_lineage.openlineage.operations import FACET, endpoint_properties
from graph_lineage.services.lineage.steps import FieldUse, operation_sets
from graph_lineage.services.lineage.walker import Direction
from graph_lineage.util.clock import SECOND

_Properties = tuple[tuple[str, tuple[tuple[str, str], ...]], ...]
"""Of each READ and WRITE that has any, by its name. They belong to a run, not to the stored set."""


def operation_details(question: Question) -> Json:
    answer = {}
    for side in question.sides():
        sets: dict[tuple[Any, _Properties], tuple[FieldUse, dict[Program, int]]] = {}
        uses = list(_with_runs(question, question.period.field_uses(question.fields, side)))
        by_job = Program.of_jobs(question.session, {run.job for _, run, _ in uses if run})
        for use, run, properties in uses:
            _, programs = sets.setdefault((use.reported or use.slice.operations, properties), (use, {}))
            if run:
                programs.setdefault(by_job[run.job], run.started // SECOND)
        answer[SIDES[side]] = [
            {
                "programs": [{"program": it.id, "lastExecutedTimeInSeconds": last} for it, last in programs.items()],
                "operations": [_shipped(operation, properties) for operation in use.slice.operations],
            }
            for (_, properties), (use, programs) in sets.items()
        ]
    return answer


def field_paths(question: Question) -> Json:
    sides, levels = question.sides(), question.levels(1)
    found = [use for side in sides for use in question.period.field_uses(question.fields, side)]
    further = dict.fromkeys(hop.far for hop in question.period.hops_within(question.fields, sides[0], levels - 1))
    found += question.period.field_uses([field for field in further if field not in question.fields], sides[0])
    ways: dict[tuple[Operation, ...], list[FieldUse]] = {}
    for use in found:
        ways.setdefault(use.slice.trimmed(), []).append(use)
    applied = question.period.runs({use.stored for use in found})  # One read for all the ways.
    question.session.describer.load_facets(chain(*applied.values()), FACET)
    paths = []
    for operations, field_uses in ways.items():
        names = {operation.name for operation in operations}
        runs: dict[_Properties, dict[str, None]] = {}
        for _, run, properties in _with_runs(question, field_uses):
            ours = tuple(it for it in properties if it[0] in names)
            runs.setdefault(ours, {}).update({run.run_id: None} if run else {})
        paths += [_path(operations, properties) | {"runs": [*ids]} for properties, ids in runs.items()]
    return {"startTimeInSeconds": question.start, "endTimeInSeconds": question.end, "paths": paths}


def field_steps(question: Question) -> list[Json]:
    steps = dict.fromkeys(
        step
        for side in question.sides(Direction.BACKWARD)
        for use in question.period.field_uses(question.fields, side)
        for step in _steps(use)
    )
    return [
        {"from": old, "to": new, "operation": {"name": name, "description": description}}
        for old, new, name, description in steps
    ]


def run_properties(question: Question) -> list[Json]:
    answer = []
    for view in question.datasets:
        writes = question.period.writes([view], Direction.BOTH, fields=False)
        runs, sets = question.period.runs(writes), operation_sets(question.session, writes)
        ours: dict[Run, set[str]] = {run: set() for run in question.period.accesses([view])}
        for stored in writes:
            ends = (*sets[stored].reads, *sets[stored].writes) if stored in sets else ()
            for run in runs[stored]:
                ours.setdefault(run, set()).update(end.name for end in ends if end.dataset.id in view.members)
        for run, properties in _properties(question, newest_first(ours)).items():
            merged = {key: value for name, pairs in properties if name in ours[run] for key, value in pairs}
            answer.append({"programRun": run.run_id, "properties": merged})
    return answer


def _properties(question: Question, runs: list[Run]) -> dict[Run, _Properties]:
    describer = question.session.describer
    describer.load_facets(runs, FACET)
    by_content: dict[str, _Properties] = {}
    answer = {}
    for run, linked in zip(runs, describer.facet_ids(runs), strict=True):
        content = linked.get(FACET, "")
        if content not in by_content:
            question.session.time_left()
            by_content[content] = tuple(sorted(endpoint_properties(describer.facet(run, FACET)).items()))
        answer[run] = by_content[content]
    return answer


def _with_runs(question: Question, field_uses: list[FieldUse]) -> Iterator[tuple[FieldUse, Run | None, _Properties]]:
    """Each run of each use, newest first, and then the definitions."""
    runs = question.period.runs({use.stored for use in field_uses})
    properties = _properties(question, [run for found in runs.values() for run in found])
    applied = [(use, run) for use in field_uses for run in runs[use.stored]]
    for use, run in sorted(applied, key=lambda each: (each[1].started, each[1].id), reverse=True):
        yield use, run, properties[run] if use.reported else ()
    yield from ((use, None, ()) for use in field_uses if use.stored.defined)


def _shipped(operation: Operation, properties: _Properties) -> Json:
    inputs: Json = {"fields": [port._asdict() for port in operation.inputs]}
    outputs: Json = {"fields": operation.outputs}
    if operation.endpoint:
        details = dict(dict(properties).get(operation.name, ()))
        end = {"endPoint": operation.dataset._asdict() | {"properties": details}}
        inputs, outputs = (end, outputs) if operation.kind is Kind.READ else (inputs, end)
    return {"name": operation.name, "description": operation.description, "inputs": inputs, "outputs": outputs}


def _named(name: str, properties: Iterable[tuple[str, str]] = ()) -> Json:
    return {"name": name} | ({"properties": found} if (found := dict(properties)) else {})


def _path(operations: tuple[Operation, ...], properties: _Properties) -> Json:
    """The design has no WRITE: properties on the first inputs and the last outputs mark the ends."""

    def ends(kind: Kind) -> list[Json]:
        found = ((it.dataset.name, dict(properties).get(it.name, ())) for it in operations if it.kind is kind)
        return [_named(*end) for end in dict.fromkeys(found)]

    targets: dict[Port, list[str]] = {}
    for write in (it for it in operations if it.kind is Kind.WRITE):
        for port in write.inputs:
            targets.setdefault(port, []).append(write.dataset.name)

    def designed(it: Operation) -> Json:
        inputs = [_named(port.name) for port in it.inputs]
        if it.kind is Kind.READ:
            inputs = [_named(f"{it.dataset.name}Record", [("source", it.dataset.name)])]
        outputs = [
            _named(name, [("target", target)] if target else [])
            for name in it.outputs
            for target in targets.get(Port(it.name, name), [""])
        ]
        stage = {"stage": it.stage} if it.stage else {}
        return {
            "name": it.name,
            "description": it.description,
            "inputs": inputs,
            "outputs": outputs,
            "properties": stage,
        }

    steps = [designed(it) for it in operations if it.kind is not Kind.WRITE]
    return {"sources": ends(Kind.READ), "targets": ends(Kind.WRITE), "operations": steps}


def _steps(use: FieldUse) -> Iterator[tuple[str | None, str | None, str, str]]:
    """A generated field comes from null, and a dropped one goes there."""
    operations = use.slice.trimmed()
    reads = {it.name for it in operations if it.kind is Kind.READ}
    writes = [it for it in operations if it.kind is Kind.WRITE]
    for it in operations:
        inputs = [port for port in it.inputs if port in use.slice.fields]
        if it.kind is Kind.WRITE:
            yield from ((port.name, port.name, "IDENTITY", "") for port in inputs if port.origin in reads)
        elif it.kind is Kind.TRANSFORM:
            selected = [port.name for write in writes if it.selects_rows_of(write) for port in write.inputs]
            olds: Iterable[str | None] = [port.name for port in inputs] or [None]
            news: Iterable[str | None] = it.outputs or selected or [None]
            name = it.name if use.reported else it.subtype
            yield from ((old, new, name, it.description) for old in olds for new in news)
