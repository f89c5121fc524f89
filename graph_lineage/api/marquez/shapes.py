"""Datasets, jobs and runs as Marquez writes them. What we do not keep, such as versions, is null."""

from collections.abc import Collection
from typing import Any

from graph_lineage.graph.read_runs import latest_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, Run, RunState
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import format_instant
from graph_lineage.services.catalog import (
    Side,
    datasets_of_job,
    datasets_of_run,
    load_job_links,
    load_run_datasets,
    parent_job,
)
from graph_lineage.services.facets import facet_text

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


def dataset_shapes(session: ReadSession, views: Collection[DatasetView]) -> list[Shape]:
    describer = session.describer
    describer.load_schemas(views)
    describer.load_tags(views)
    for name in ("lifecycleStateChange", "dataSource"):
        describer.load_facets(views, name)
    return [_dataset(session, view) for view in views]


def _dataset(session: ReadSession, view: DatasetView) -> Shape:
    describer = session.describer
    tags: dict[str, set[str]] = {}
    for tag in describer.tags(view).stated:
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
        **_identity(*view.name, view),
        "type": "DB_TABLE",
        "physicalName": view.name.name,
        "sourceName": facet_text(session, view, "dataSource", "name") or "default",
        "fields": fields,
        "tags": sorted(tags.get("", ())),
        "lastModifiedAt": None,
        "lastLifecycleState": facet_text(session, view, "lifecycleStateChange", "lifecycleStateChange") or "",
        "description": view.description or None,
    }


def job_shapes(session: ReadSession, jobs: Collection[Job], run_count: int) -> list[tuple[Shape, list[Shape]]]:
    """Each job, with so many of its latest runs."""
    load_job_links(session, jobs)
    session.describer.load_facets(jobs)
    latest = latest_runs(session, (job.id for job in jobs), run_count)
    runs = [run for job in jobs for run in latest[job.id]]
    shapes = dict(zip(runs, run_shapes(session, runs), strict=True))
    shown = [(job, [shapes[run] for run in latest[job.id]]) for job in jobs]
    return [(_job(session, job) | {"latestRun": runs[0] if runs else None}, runs) for job, runs in shown]


def _job(session: ReadSession, job: Job) -> Shape:
    parent = parent_job(session, job)
    return {
        **_identity(job.namespace, job.name, job),
        "type": _JOB_TYPES.get((facet_text(session, job, "jobType", "processingType") or "").upper(), "BATCH"),
        "simpleName": job.name.removeprefix(f"{parent.name}.") if parent else job.name,
        "parentJobName": parent.name if parent else None,
        "parentJobUuid": None,
        "inputs": [view.name._asdict() for view in datasets_of_job(session, job, "inputs")],
        "outputs": [view.name._asdict() for view in datasets_of_job(session, job, "outputs")],
        "location": facet_text(session, job, "sourceCodeLocation", "url"),
        "description": job.description or None,
    }


def run_shapes(session: ReadSession, runs: Collection[Run]) -> list[Shape]:
    load_run_datasets(session, runs)
    session.describer.load_facets(runs)
    session.jobs(run.job for run in runs)
    return [_run(session, run) for run in runs]


def _run(session: ReadSession, run: Run) -> Shape:
    def versions(side: Side) -> list[Shape]:
        views = datasets_of_run(session, run, side)
        return [{"datasetVersionId": view.name._asdict() | {"version": None}, "facets": {}} for view in views]

    job = session.jobs([run.job])[run.job]
    start, end = (facet_text(session, run, "nominalTime", f"nominal{side}Time") for side in ("Start", "End"))
    return {
        "id": run.run_id,
        "createdAt": format_instant(run.started),
        "updatedAt": format_instant(run.ended),
        "nominalStartTime": start,
        "nominalEndTime": end,
        "state": STATES[run.state],
        "startedAt": format_instant(run.started),
        "endedAt": format_instant(run.ended) if run.finished else None,
        "durationMs": (run.ended - run.started) // 1000 if run.finished else None,
        "args": {name: time for name, time in (("nominal_start_time", start), ("nominal_end_time", end)) if time},
        "jobVersion": {"namespace": job.namespace, "name": job.name, "version": None},
        "inputDatasetVersions": versions("inputs"),
        "outputDatasetVersions": versions("outputs"),
        "facets": session.describer.facets(run),
    }


def _identity(namespace: str, name: str, node: DatasetView | Job) -> Shape:
    names = {"namespace": namespace, "name": name}
    seen = {"createdAt": format_instant(node.first_seen), "updatedAt": format_instant(node.last_seen)}
    return {"id": names, **names, **seen}
