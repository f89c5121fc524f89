"""Jobs, runs and datasets: what each is linked to, and finding them by name or state."""

from collections.abc import Collection, Iterable, Mapping
from heapq import nlargest
from typing import Literal

from graph_lineage.graph.paging import LARGEST_PAGE
from graph_lineage.graph.read_catalog import job_links
from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.read_listings import datasets_named_like, jobs_named_like, jobs_without_lineage
from graph_lineage.graph.read_runs import latest_runs, mapping_runs, run_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, Run, RunState
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, FOREVER, At, When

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


def load_dataset_jobs(
    session: ReadSession, views: Collection[DatasetView], instant: int, side: Side
) -> Mapping[DatasetView, list[Job]]:
    """`side` is what the datasets are to the jobs."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, list[Job]]:
        found = writes(session, missing, At(instant), backward=side == "outputs")
        ids = {view: {it.job for part in found[view] for it in part if it.job} for view in missing}
        for view, job_id in jobs_without_lineage(session, missing, instant, writing=side == "outputs"):
            ids[view].add(job_id)
        jobs = session.jobs(each for view in missing for each in ids[view])
        return {it: sorted((jobs[each] for each in ids[it]), key=lambda job: (job.namespace, job.name)) for it in ids}

    return session.cached_for_query(("dataset jobs", instant, side), views, load)


def jobs_of_dataset(session: ReadSession, view: DatasetView, instant: int, side: Side) -> list[Job]:
    """Those whose lineage is in force then and those that have only inputs or only outputs."""
    return load_dataset_jobs(session, [view], instant, side)[view]


def load_run_datasets(session: ReadSession, runs: Collection[Run]) -> None:
    found = run_datasets(session, runs)
    session.datasets(each for run in runs for side in found[run] for each in side)


def datasets_of_run(session: ReadSession, run: Run, side: Side) -> list[DatasetView]:
    return _by_name(session, getattr(run_datasets(session, [run])[run], side))


def jobs_last_in(session: ReadSession, job_ids: list[str], states: Collection[RunState]) -> list[str]:
    """Those whose latest run is in one of the states."""
    latest = latest_runs(session, job_ids)
    return [each for each in job_ids if any(run.state in states for run in latest[each])]


def latest_mappings(mappings: list[StoredMapping], when: When, first: int) -> list[StoredMapping]:
    """Those that can have one of the last runs. An edge may stand for thousands."""
    if len(mappings) <= first:
        return mappings
    end = when.instant if isinstance(when, At) else when.end - 1
    ends = nlargest(first, (it.runs.last_ended for it in mappings if not it.defined and it.runs.last_ended <= end))
    earliest = ends[-1] if 0 < first == len(ends) else DAWN
    return [it for it in mappings if first and it.runs.last_ended >= earliest]


def last_runs(session: ReadSession, mappings: list[StoredMapping], when: When, first: int) -> list[Run]:
    """Of the runs that applied any of the mappings, those that ended last."""
    mappings = latest_mappings(mappings, when, first)
    found = mapping_runs(session, mappings, when, first)
    return nlargest(first, {run for each in mappings for run in found[each.id]}, key=lambda run: (run.ended, run.id))


def named_like(
    session: ReadSession, text: str, namespaces: dict[str, str], after: int, before: int, limit: int, *, by_time: bool
) -> list[tuple[str, str, str, DatasetView | Job]]:
    """Each match with its name, namespace and kind. `namespaces` has a key for each kind wanted: DATASET or JOB."""
    # Times are known only once a match is loaded. Otherwise twice the limit will do, as two names may be one dataset.
    first = LARGEST_PAGE if by_time or (after, before) != (DAWN, FOREVER) else max(1, 2 * limit)
    hits: list[tuple[str, str, str, DatasetView | Job]] = []
    if "DATASET" in namespaces:
        views = datasets_named_like(session, text, namespaces["DATASET"], first)
        hits += ((view.name.name, view.name.namespace, "DATASET", view) for view in views)
    if "JOB" in namespaces:
        hits += ((it.name, it.namespace, "JOB", it) for it in jobs_named_like(session, text, namespaces["JOB"], first))
    within = (hit for hit in hits if after < hit[3].last_seen < before)
    return sorted(within, key=lambda hit: (-hit[3].last_seen if by_time else 0, hit[:3]))[:limit]


def _by_name(session: ReadSession, ids: Iterable[str]) -> list[DatasetView]:
    views = session.datasets(ids)
    return sorted({views[each] for each in ids}, key=lambda view: view.name)
