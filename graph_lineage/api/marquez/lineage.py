"""`/api/v1/lineage`: jobs and datasets, as nodes and edges."""

from graph_lineage.api.marquez.columns import DEFAULT_DEPTH
from graph_lineage.api.marquez.nodes import node_id, require_node
from graph_lineage.api.marquez.request import MarquezRequest
from graph_lineage.api.marquez.shapes import Shape, dataset_shapes, job_shapes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.services.catalog import datasets_of_job
from graph_lineage.services.lineage.job_graph import job_graph


def lineage(request: MarquezRequest) -> Shape:
    session = request.session
    depth = request.number("depth", DEFAULT_DEPTH)
    start = require_node(request, ("dataset", "job"))
    assert not isinstance(start, FieldView)
    jobs, views = job_graph(session, start, depth, request.most_nodes)
    return {"graph": _nodes(session, list(jobs), list(views))}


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
