"""Namespaces, datasets, jobs and runs."""

from graph_lineage.api.marquez.asking import Asked
from graph_lineage.api.marquez.columns import direct_sources
from graph_lineage.api.marquez.nodes import find_job, not_found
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


def namespaces(asked: Asked) -> Shape:
    return {"namespaces": [namespace_shape(name) for name in list_namespaces(asked.session)[asked.page()]]}


def namespace(asked: Asked) -> Shape:
    given, known = asked.part("namespace"), list_namespaces(asked.session)
    for name in (asked.naming.job(given, "").namespace, asked.naming.namespace(given)):
        if name in known:
            return namespace_shape(name)
    raise not_found("Namespace", given)


def datasets(asked: Asked) -> Shape:
    page = asked.page()
    keys = read_listings.dataset_ids(asked.session, asked.naming.namespace(asked.part("namespace")))
    if not keys:
        namespace(asked)
    views = asked.session.datasets(keys[page])
    return {"totalCount": len(keys), "datasets": _whole_datasets(asked.session, [views[key] for key in keys[page]])}


def dataset(asked: Asked) -> Shape:
    view = asked.session.dataset(asked.naming.dataset(asked.part("namespace"), asked.part("dataset")))
    if not view:
        namespace(asked)
        raise not_found("Dataset", asked.part("dataset"))
    return _whole_datasets(asked.session, [view])[0]


def jobs(asked: Asked) -> Shape:
    """Of one namespace or, where the path names none, of all."""
    session, page = asked.session, asked.page()
    states = asked.choices("lastRunStates", ("NEW", *STATES.values()))
    keys = read_listings.job_ids(session, asked.naming.job(asked.part("namespace"), "").namespace)
    if not keys and asked.part("namespace"):
        namespace(asked)
    if states:
        keys = jobs_last_in(session, keys, [state for state, name in STATES.items() if name in states])
    nodes = session.jobs(keys[page])
    return {"totalCount": len(keys), "jobs": _whole_jobs(session, [nodes[key] for key in keys[page]])}


def job(asked: Asked) -> Shape:
    return _whole_jobs(asked.session, [_require_job(asked)])[0]


def job_runs(asked: Asked) -> Shape:
    page, key = asked.page(), _require_job(asked).id
    runs = read_listings.runs_from(asked.session, key, page.start, page.stop - page.start)
    return {"runs": run_shapes(asked.session, runs), "totalCount": read_listings.run_count(asked.session, key)}


def run(asked: Asked) -> Shape:
    return run_shapes(asked.session, [_require_run(asked)])[0]


def run_facets(asked: Asked) -> Shape:
    kinds = asked.choices("type", ("RUN", "JOB"))
    if not kinds:
        raise BadInput("query param type must be one of RUN, JOB")
    found = _require_run(asked)
    owner = found if kinds[0] == "RUN" else asked.session.jobs([found.job])[found.job]
    return {"runId": found.run_id, "facets": asked.session.describer.facets(owner)}


def versions(asked: Asked) -> Shape:
    raise NotFound("Versions are not served. For history, ask /graphql with `at` or `window`.")


def _require_job(asked: Asked) -> Job:
    if found := find_job(asked, asked.part("namespace"), asked.part("job")):
        return found
    namespace(asked)
    raise not_found("Job", asked.part("job"))


def _require_run(asked: Asked) -> Run:
    if found := runs_with_id(asked.session, asked.naming.identifier(asked.part("run"))):
        return found[0]
    raise not_found("Run", asked.part("run"))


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
