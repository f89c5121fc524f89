"""`/api/v1/column-lineage`, and the `columnLineage` of a dataset."""

from collections.abc import Iterable, Sequence

from graph_lineage.api.marquez.nodes import node_id, require_node
from graph_lineage.api.marquez.request import MarquezRequest
from graph_lineage.api.marquez.shapes import Shape
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.services.catalog import datasets_of_job
from graph_lineage.services.lineage.edges import Edge
from graph_lineage.services.lineage.traces import sources_by_target
from graph_lineage.services.lineage.traversal import Reach
from graph_lineage.services.lineage.walker import Direction

DEFAULT_DEPTH = 20


def column_lineage(request: MarquezRequest) -> Shape:
    session = request.session
    depth = request.number("depth", DEFAULT_DEPTH)
    both = "TRUE" in request.choices("withDownstream", ("TRUE", "FALSE"))
    node = require_node(request, ("datasetField", "dataset", "job"))
    if isinstance(node, FieldView):
        starts = [node]
    else:
        starts = _fields(
            session, [node] if isinstance(node, DatasetView) else datasets_of_job(session, node, "outputs")
        )
    # As in Marquez, a depth of 0 still gives the first hop.
    reach = Reach(Direction.BOTH if both else Direction.BACKWARD, max(depth, 1), request.most_nodes)
    sources = sources_by_target(session, starts, reach)
    targets: dict[FieldView, list[FieldView]] = {node: []} if isinstance(node, FieldView) else {}
    for target, feeding in sources.items():
        targets.setdefault(target, [])
        for source in feeding:
            targets.setdefault(source, []).append(target)
    return {"graph": [_node(field, sources.get(field, {}), targets[field]) for field in sorted(targets, key=node_id)]}


def direct_sources(session: ReadSession, views: Sequence[DatasetView]) -> dict[DatasetView, list[Shape]]:
    """For each dataset that has column lineage, one hop of it."""
    fields = _fields(session, views)
    sources = sources_by_target(session, fields, Reach(depth=1))
    found: dict[DatasetView, list[Shape]] = {}
    for field in fields:
        if field in sources:
            inputs = [_names(source) | _transformation(edge) for source, edge in sources[field].items()]
            found.setdefault(field.dataset, []).append({"name": field.name, "inputFields": inputs, **_transformation()})
    return found


def _fields(session: ReadSession, views: Sequence[DatasetView]) -> list[FieldView]:
    session.describer.load_schemas(views)
    return [field for view in views for field in session.describer.fields(view)]


def _node(field: FieldView, sources: dict[FieldView, Edge], targets: list[FieldView]) -> Shape:
    def edges(others: Iterable[FieldView]) -> list[Shape]:
        # In this route the node is the origin of its in-edges too.
        return [{"origin": node_id(field), "destination": other} for other in sorted(map(node_id, others))]

    inputs = [_names(source) | {"datasetVersion": None} | _transformation(edge) for source, edge in sources.items()]
    data = {
        **_names(field),
        "datasetVersion": None,
        "fieldType": field.type,
        **_transformation(),
        "inputFields": inputs,
    }
    links = {"inEdges": edges(sources), "outEdges": edges(targets)}
    return {"id": node_id(field), "type": "DATASET_FIELD", "data": data, **links}


def _names(field: FieldView) -> Shape:
    return {"namespace": field.dataset.name.namespace, "dataset": field.dataset.name.name, "field": field.name}


def _transformation(edge: Edge | None = None) -> Shape:
    step = next(iter(edge.transformations), None) if edge else None
    return {
        "transformationDescription": (step.description or None) if step else None,
        "transformationType": (step.subtype or step.type) if step else None,
    }
