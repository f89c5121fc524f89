"""The jobs that share a dataset with a job, and so on outwards, without regard to direction."""

from collections.abc import Iterable

from graph_lineage.graph.read_listings import jobs_ever_near
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.errors import TooLarge
from graph_lineage.services.catalog import datasets_of_job, load_job_links


def job_graph(
    session: ReadSession, start: Job | DatasetView, depth: int, limit: int
) -> tuple[set[Job], set[DatasetView]]:
    views = {start} if isinstance(start, DatasetView) else set()
    frontier = {start} if isinstance(start, Job) else _first_job(session, views)
    jobs = set(frontier)
    searched: set[DatasetView] = set()
    while frontier:
        views |= _datasets_of(session, frontier)
        if len(views) + len(jobs) > limit:
            raise TooLarge(f"the lineage has more than {limit} nodes: ask for a smaller depth")
        frontier = _jobs_using(session, views - searched) - jobs if depth else set()
        jobs |= frontier
        searched, depth = set(views), depth - 1
    return jobs, views


def _first_job(session: ReadSession, start: set[DatasetView]) -> set[Job]:
    """Depth counts from one job: the dataset's newest writer, or else its newest reader."""

    def rank(job: Job) -> tuple[bool, int, str]:
        return (
            not start.isdisjoint(datasets_of_job(session, job, "outputs")),
            job.first_seen,
            f"{job.namespace}:{job.name}",
        )

    return set(sorted(_jobs_using(session, start), key=rank)[-1:])


def _jobs_using(session: ReadSession, views: set[DatasetView]) -> set[Job]:
    keys = jobs_ever_near(session, views)
    jobs = session.jobs(keys)
    candidates = [jobs[key] for key in keys]
    load_job_links(session, candidates)
    return {job for job in candidates if not views.isdisjoint(_datasets_of(session, [job]))}


def _datasets_of(session: ReadSession, jobs: Iterable[Job]) -> set[DatasetView]:
    return {
        view
        for job in jobs
        for view in (*datasets_of_job(session, job, "inputs"), *datasets_of_job(session, job, "outputs"))
    }
