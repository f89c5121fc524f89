"""The two largest writes, new runs and field edges, in the form that each engine takes fastest.

Most of Neo4j's work on a flat row is to find its nodes, so it gets groups that share them. The embedded engine
joins flat rows in bulk, and cannot create from a list of nodes.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from graph_lineage.graph.engine import Execute
from graph_lineage.graph.packing import pack
from graph_lineage.model.mappings import Application, StoredMapping
from graph_lineage.model.runs import RunRecord

Edges = Mapping[tuple[str, str], tuple[bool, bool]]
"""By the ids of source and target, whether the edge is direct and whether it masks."""


class NewRun(NamedTuple):
    key: str
    record: RunRecord
    applications: dict[str, Application]
    """By the mapping's id."""


def run_row(key: str, record: RunRecord) -> dict[str, Any]:
    return {
        "id": key,
        "runId": record.run_id,
        "job": record.job,
        "state": _state(record),
        "startedAt": record.started,
        "endedAt": record.ended,
        "subject": record.subject,
        "roles": record.roles,
        "record": pack(record.encode()),
    }


def link_rows(key: str, datasets: Iterable[str]) -> list[dict[str, Any]]:
    return [{"run": key, "dataset": each} for each in datasets]


def application_row(key: str, mapping_id: str, application: Application) -> dict[str, Any]:
    return {"run": key, "mapping": mapping_id, **application._asdict()}


def edge_rows(drawn: Mapping[StoredMapping, Edges]) -> list[dict[str, Any]]:
    return [
        {"source": source, "target": target, **_edge_properties(stored, *marks)}
        for stored, edges in drawn.items()
        for (source, target), marks in edges.items()
    ]


def create_runs(run: Execute, runs: list[NewRun], *, grouped: bool) -> None:
    if grouped:
        run("write/create_grouped_runs", rows=_run_groups(runs))
        return
    run("write/create_runs", rows=[run_row(key, record) for key, record, _ in runs])
    run("write/link_inputs", rows=[row for key, record, _ in runs for row in link_rows(key, record.inputs)])
    run("write/link_outputs", rows=[row for key, record, _ in runs for row in link_rows(key, record.outputs)])
    applied = [application_row(key, *each) for key, _, applications in runs for each in applications.items()]
    run("write/create_applications", rows=applied)


def create_flows(run: Execute, drawn: Mapping[StoredMapping, Edges], *, grouped: bool) -> None:
    if not grouped:
        run("write/create_flows", rows=edge_rows(drawn))
        return
    places: dict[str, int] = {}
    groups: dict[tuple[StoredMapping, tuple[bool, bool]], dict[str, Any]] = {}
    for stored, edges in drawn.items():
        for (source, target), marks in edges.items():
            if (group := groups.get((stored, marks))) is None:
                group = groups[stored, marks] = {"sources": [], "targets": [], **_edge_properties(stored, *marks)}
            group["sources"].append(places.setdefault(source, len(places)))
            group["targets"].append(places.setdefault(target, len(places)))
    run("write/create_grouped_flows", fields=list(places), rows=list(groups.values()))


def _run_groups(runs: list[NewRun]) -> list[dict[str, Any]]:
    groups: dict[tuple[Any, ...], list[tuple[Any, ...]]] = {}
    for key, record, applications in runs:
        timed = (key, record.run_id, _state(record), record.started, record.ended, pack(record.encode()))
        stated = [each.stated for each in applications.values()]
        shared = (record.job, tuple(record.inputs), tuple(record.outputs), tuple(applications))
        groups.setdefault(shared, []).append(
            (*timed, record.subject or None, record.roles or None, record.open, stated)
        )
    return [
        {"job": job, "inputs": inputs, "outputs": outputs, "mappings": mappings, "runs": alike}
        for (job, inputs, outputs, mappings), alike in groups.items()
    ]


def _state(record: RunRecord) -> str:
    return "OPEN" if record.open else record.state.value


def _edge_properties(stored: StoredMapping, direct: bool, masking: bool) -> dict[str, Any]:
    return {"mapping": stored.id, "current": stored.current_fields, "direct": direct, "masking": masking}
