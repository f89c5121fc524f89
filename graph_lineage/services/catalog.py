"""What jobs and runs are linked to."""

from collections.abc import Collection, Iterable
from typing import Literal

from graph_lineage.graph.read_catalog import job_links
from graph_lineage.graph.read_runs import run_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, Run
from graph_lineage.model.dataset import DatasetView

Side = Literal["inputs", "outputs"]


def load_job_links(session: ReadSession, jobs: Collection[Job]) -> None:
    links = job_links(session, jobs)
    session.jobs(each for job in jobs for each in links[job.id].parents)
    session.datasets(each for job in jobs for each in (*links[job.id].inputs, *links[job.id].outputs))


def parent_job(session: ReadSession, job: Job) -> Job | None:
    parents = job_links(session, [job])[job.id].parents
    return session.jobs(parents)[parents[0]] if parents else None


def datasets_of_job(session: ReadSession, job: Job, side: Side) -> list[DatasetView]:
    """By the last event that listed any."""
    return _by_name(session, getattr(job_links(session, [job])[job.id], side))


def load_run_datasets(session: ReadSession, runs: Collection[Run]) -> None:
    found = run_datasets(session, runs)
    session.datasets(each for run in runs for side in found[run] for each in side)


def datasets_of_run(session: ReadSession, run: Run, side: Side) -> list[DatasetView]:
    return _by_name(session, getattr(run_datasets(session, [run])[run], side))


def _by_name(session: ReadSession, ids: Iterable[str]) -> list[DatasetView]:
    views = session.datasets(ids)
    return sorted({views[each] for each in ids}, key=lambda view: view.name)
