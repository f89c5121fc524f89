"""Datasets, jobs and runs as Marquez writes them. What we do not keep, such as versions, is null."""

from collections.abc import Collection, Iterable
from typing import Any

from graph_lineage.api.graphql.facets import facet_text
from graph_lineage.api.marquez.nodes import key_of
from graph_lineage.graph.read_runs import latest_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.merging import claimed
from graph_lineage.model.records import DatasetRecord, JobRecord
from graph_lineage.model.runs import RunRecord, RunState
from graph_lineage.model.time import format_instant

Shape = dict[str, Any]

STATES = {
    RunState.RUNNING: "RUNNING",
    RunState.COMPLETE: "COMPLETED",
    RunState.FAIL: "FAILED",
    RunState.ABORT: "ABORTED",
}
_JOB_TYPES = {"STREAMING": "STREAM", "SERVICE": "SERVICE"}


def namespace_shape(name: str) -> Shape:
    unknown = dict.fromkeys(("createdAt", "updatedAt", "description"))
    return {"name": name, "ownerName": "anonymous", "isHidden": False, **unknown}


def linked(session: ReadSession, job: JobRecord, side: str) -> list[DatasetView]:
    """A job's `inputs` or `outputs`."""
    return _in_order(session, claimed(job.links, side) or ())


def load_linked(session: ReadSession, jobs: Iterable[JobRecord]) -> None:
    session.datasets(key for job in jobs for side in ("inputs", "outputs") for key in claimed(job.links, side) or ())


def dataset_shapes(session: ReadSession, views: Collection[DatasetView]) -> list[Shape]:
    describer = session.describer
    describer.load_schemas(views)
    describer.load_tags(views)
    for name in ("documentation", "dataSource"):
        describer.load_facets((view.record.facets for view in views), name)
    return [_dataset(session, view) for view in views]


def _dataset(session: ReadSession, view: DatasetView) -> Shape:
    describer, facets = session.describer, view.record.facets
    tags: dict[str, set[str]] = {}
    for tag in describer.tags(view):
        tags.setdefault(view.catalog.key(tag.field) if tag.field else "", set()).add(tag.key)
    columns = describer.columns(view)
    fields = [
        {
            "name": field.name,
            "type": (column.type or None) if (column := columns.get(field.key)) else None,
            "tags": sorted(tags.get(field.key, ())),
            "description": (column.description or None) if column else None,
        }
        for field in describer.fields(view)
    ]
    return {
        **_identity(*view.name, view.record),
        "type": "DB_TABLE",
        "physicalName": view.name.name,
        "sourceName": facet_text(session, facets, "dataSource", "name") or "default",
        "fields": fields,
        "tags": sorted(tags.get("", ())),
        "lastModifiedAt": None,
        "lastLifecycleState": facet_text(session, facets, "lifecycleStateChange", "lifecycleStateChange") or "",
        "description": facet_text(session, facets, "documentation", "description"),
    }


def job_shapes(session: ReadSession, jobs: Collection[JobRecord], run_count: int) -> list[tuple[Shape, list[Shape]]]:
    """Each job, with so many of its latest runs."""
    load_linked(session, jobs)
    session.describer.load_facets(job.facets for job in jobs)
    session.jobs(filter(None, (claimed(job.links, "parent") for job in jobs)))
    latest = latest_runs(session, map(key_of, jobs), run_count)
    runs = [run for job in jobs for run in latest[key_of(job)]]
    shapes = dict(zip(runs, run_shapes(session, runs), strict=True))
    shown = [(job, [shapes[run] for run in latest[key_of(job)]]) for job in jobs]
    return [(_job(session, job) | {"latestRun": runs[0] if runs else None}, runs) for job, runs in shown]


def _job(session: ReadSession, job: JobRecord) -> Shape:
    parent_id = claimed(job.links, "parent")
    parent = session.jobs([parent_id]).get(parent_id) if parent_id else None
    return {
        **_identity(job.namespace, job.name, job),
        "type": _JOB_TYPES.get((facet_text(session, job.facets, "jobType", "processingType") or "").upper(), "BATCH"),
        "simpleName": job.name.removeprefix(f"{parent.name}.") if parent else job.name,
        "parentJobName": parent.name if parent else None,
        "parentJobUuid": None,
        "inputs": [view.name._asdict() for view in linked(session, job, "inputs")],
        "outputs": [view.name._asdict() for view in linked(session, job, "outputs")],
        "location": facet_text(session, job.facets, "sourceCodeLocation", "url"),
        "description": facet_text(session, job.facets, "documentation", "description"),
    }


def run_shapes(session: ReadSession, runs: Collection[RunRecord]) -> list[Shape]:
    session.datasets(key for run in runs for key in (*run.inputs, *run.outputs))
    session.describer.load_facets(run.facets for run in runs)
    session.jobs(run.job for run in runs)
    return [_run(session, run) for run in runs]


def _run(session: ReadSession, run: RunRecord) -> Shape:
    def versions(keys: Collection[str]) -> list[Shape]:
        views = _in_order(session, keys)
        return [{"datasetVersionId": view.name._asdict() | {"version": None}, "facets": {}} for view in views]

    job = session.jobs([run.job])[run.job]
    start, end = (facet_text(session, run.facets, "nominalTime", f"nominal{side}Time") for side in ("Start", "End"))
    return {
        "id": run.run_id,
        "createdAt": format_instant(run.started),
        "updatedAt": format_instant(run.ended),
        "nominalStartTime": start,
        "nominalEndTime": end,
        "state": STATES[run.state],
        "startedAt": format_instant(run.started),
        "endedAt": format_instant(run.ended) if run.terminal else None,
        "durationMs": (run.ended - run.started) // 1000 if run.terminal else None,
        "args": {name: time for name, time in (("nominal_start_time", start), ("nominal_end_time", end)) if time},
        "jobVersion": {"namespace": job.namespace, "name": job.name, "version": None},
        "inputDatasetVersions": versions(run.inputs),
        "outputDatasetVersions": versions(run.outputs),
        "facets": session.describer.facets(run.facets),
    }


def _identity(namespace: str, name: str, record: DatasetRecord | JobRecord) -> Shape:
    names = {"namespace": namespace, "name": name}
    seen = {"createdAt": format_instant(record.first_seen), "updatedAt": format_instant(record.last_seen)}
    return {"id": names, **names, **seen}


def _in_order(session: ReadSession, keys: Collection[str]) -> list[DatasetView]:
    views = session.datasets(keys)
    return sorted({views[key] for key in keys}, key=lambda view: view.name)
