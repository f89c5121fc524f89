"""Namespaces, datasets, jobs and runs."""

from graph_lineage.api.marquez.columns import direct_sources
from graph_lineage.api.marquez.nodes import find_job, not_found
from graph_lineage.api.marquez.request import MarquezRequest
from graph_lineage.api.marquez.shapes import STATES, Shape, dataset_shapes, job_shapes, namespace_shape, run_shapes
from graph_lineage.graph import read_listings
from graph_lineage.graph.read_catalog import list_namespaces
from graph_lineage.graph.read_runs import runs_with_id
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, Run
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.errors import BadInput, NotFound
from graph_lineage.services.catalog import jobs_last_in

_LATEST_RUNS = 10


def namespaces(request: MarquezRequest) -> Shape:
    return {"namespaces": [namespace_shape(name) for name in list_namespaces(request.session)[request.page()]]}


def namespace(request: MarquezRequest) -> Shape:
    given, known = request.part("namespace"), list_namespaces(request.session)
    for name in (request.naming.job(given, "").namespace, request.naming.namespace(given)):
        if name in known:
            return namespace_shape(name)
    raise not_found("Namespace", given)


def datasets(request: MarquezRequest) -> Shape:
    page = request.page()
    keys = read_listings.dataset_ids(request.session, request.naming.namespace(request.part("namespace")))
    if not keys:
        namespace(request)
    views = request.session.datasets(keys[page])
    return {"totalCount": len(keys), "datasets": _whole_datasets(request.session, [views[key] for key in keys[page]])}


def dataset(request: MarquezRequest) -> Shape:
    view = request.session.dataset(request.naming.dataset(request.part("namespace"), request.part("dataset")))
    if not view:
        namespace(request)
        raise not_found("Dataset", request.part("dataset"))
    return _whole_datasets(request.session, [view])[0]


def jobs(request: MarquezRequest) -> Shape:
    """Of one namespace or, where the path names none, of all."""
    session, page = request.session, request.page()
    states = request.choices("lastRunStates", ("NEW", *STATES.values()))
    keys = read_listings.job_ids(session, request.naming.job(request.part("namespace"), "").namespace)
    if not keys and request.part("namespace"):
        namespace(request)
    if states:
        keys = jobs_last_in(session, keys, [state for state, name in STATES.items() if name in states])
    nodes = session.jobs(keys[page])
    return {"totalCount": len(keys), "jobs": _whole_jobs(session, [nodes[key] for key in keys[page]])}


def job(request: MarquezRequest) -> Shape:
    return _whole_jobs(request.session, [_require_job(request)])[0]


def job_runs(request: MarquezRequest) -> Shape:
    page, key = request.page(), _require_job(request).id
    runs = read_listings.runs_from(request.session, key, page.start, page.stop - page.start)
    return {"runs": run_shapes(request.session, runs), "totalCount": read_listings.run_count(request.session, key)}


def run(request: MarquezRequest) -> Shape:
    return run_shapes(request.session, [_require_run(request)])[0]


def run_facets(request: MarquezRequest) -> Shape:
    kinds = request.choices("type", ("RUN", "JOB"))
    if not kinds:
        raise BadInput("query param type must be one of RUN, JOB")
    found = _require_run(request)
    owner = found if kinds[0] == "RUN" else request.session.jobs([found.job])[found.job]
    return {"runId": found.run_id, "facets": request.session.describer.facets(owner)}


def versions(request: MarquezRequest) -> Shape:
    raise NotFound("Versions are not served. For history, ask /graphql with `at` or `window`.")


def _require_job(request: MarquezRequest) -> Job:
    if found := find_job(request, request.part("namespace"), request.part("job")):
        return found
    namespace(request)
    raise not_found("Job", request.part("job"))


def _require_run(request: MarquezRequest) -> Run:
    if found := runs_with_id(request.session, request.naming.identifier(request.part("run"))):
        return found[0]
    raise not_found("Run", request.part("run"))


def _whole_datasets(session: ReadSession, views: list[DatasetView]) -> list[Shape]:
    describer = session.describer
    describer.load_facets(views)
    describer.load_states(views)
    sources = direct_sources(session, views)
    return [
        {
            **shape,
            "currentVersion": None,
            "columnLineage": sources.get(view),
            "facets": describer.facets(view),
            "deleted": describer.is_dropped(view),
        }
        for view, shape in zip(views, dataset_shapes(session, views), strict=True)
    ]


def _whole_jobs(session: ReadSession, nodes: list[Job]) -> list[Shape]:
    return [
        {
            **shape,
            "latestRuns": runs,
            "facets": session.describer.facets(each),
            "currentVersion": None,
            "labels": [],
            "tags": [],
        }
        for each, (shape, runs) in zip(nodes, job_shapes(session, nodes, _LATEST_RUNS), strict=True)
    ]
