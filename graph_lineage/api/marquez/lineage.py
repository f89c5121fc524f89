"""`/api/v1/lineage`: the jobs that share a dataset with a job, and so on outwards, without regard to direction."""

from collections.abc import Iterable

from graph_lineage.api.marquez.asking import Asked
from graph_lineage.api.marquez.columns import DEFAULT_DEPTH
from graph_lineage.api.marquez.nodes import node_id, require_node
from graph_lineage.api.marquez.shapes import Shape, dataset_shapes, job_shapes
from graph_lineage.graph.read_listings import jobs_ever_near
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.errors import TooLarge
from graph_lineage.services.catalog import datasets_of_job, load_job_links


def lineage(asked: Asked) -> Shape:
    session = asked.session
    depth = asked.number("depth", DEFAULT_DEPTH)
    start = require_node(asked, ("dataset", "job"))
    views = {start} if isinstance(start, DatasetView) else set()
    frontier = {start} if isinstance(start, Job) else _first_job(session, views)
    jobs = set(frontier)
    searched: set[DatasetView] = set()
    while frontier:
        views |= _datasets_of(session, frontier)
        if len(views) + len(jobs) > asked.most_nodes:
            raise TooLarge(f"the lineage has more than {asked.most_nodes} nodes: ask for a smaller depth")
        frontier = _jobs_using(session, views - searched) - jobs if depth else set()
        jobs |= frontier
        searched, depth = set(views), depth - 1
    return {"graph": _nodes(session, list(jobs), list(views))}


def _first_job(session: ReadSession, start: set[DatasetView]) -> set[Job]:
    """Marquez counts depth from one job: the dataset's newest writer, or else its newest reader."""

    def rank(job: Job) -> tuple[bool, int, str]:
        return not start.isdisjoint(datasets_of_job(session, job, "outputs")), job.first_seen, node_id(job)

    return set(sorted(_jobs_using(session, start), key=rank)[-1:])


def _jobs_using(session: ReadSession, views: set[DatasetView]) -> set[Job]:
    keys = jobs_ever_near(session, views)
    records = session.jobs(keys)
    candidates = [records[key] for key in keys]
    load_job_links(session, candidates)
    return {job for job in candidates if not views.isdisjoint(_datasets_of(session, [job]))}


def _datasets_of(session: ReadSession, jobs: Iterable[Job]) -> set[DatasetView]:
    return {
        view
        for job in jobs
        for view in (*datasets_of_job(session, job, "inputs"), *datasets_of_job(session, job, "outputs"))
    }


def _nodes(session: ReadSession, jobs: list[Job], views: list[DatasetView]) -> list[Shape]:
    nodes: dict[str, Shape] = {}

    def add(name: str, kind: str, data: Shape) -> None:
        nodes[name] = {"id": name, "type": kind, "data": data, "inEdges": [], "outEdges": []}

    for view, shape in zip(views, dataset_shapes(session, views), strict=True):
        add(node_id(view), "DATASET", shape)
    edges = []
    for job, (shape, runs) in zip(jobs, job_shapes(session, jobs, run_count=1), strict=True):
        add(node_id(job), "JOB", shape | {"currentRunUuid": runs[0]["id"] if runs else None})
        edges += [(node_id(view), node_id(job)) for view in datasets_of_job(session, job, "inputs")]
        edges += [(node_id(job), node_id(view)) for view in datasets_of_job(session, job, "outputs")]
    for origin, destination in sorted(edges):
        edge = {"origin": origin, "destination": destination}
        nodes[origin]["outEdges"].append(edge)
        nodes[destination]["inEdges"].append(edge)
    return [nodes[name] for name in sorted(nodes)]
