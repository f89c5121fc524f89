"""`/api/v1/search`: datasets and jobs by a part of their name."""

from graph_lineage.api.marquez.nodes import node_id
from graph_lineage.api.marquez.request import MarquezRequest
from graph_lineage.api.marquez.shapes import Shape
from graph_lineage.graph.paging import LARGEST_PAGE
from graph_lineage.model.errors import BadInput
from graph_lineage.model.time import DAWN, FOREVER, format_instant, parse_instant
from graph_lineage.model.words import LONGEST_TEXT
from graph_lineage.services.catalog import named_like

_KINDS = ("DATASET", "JOB")


def search(request: MarquezRequest) -> Shape:
    session, naming, text, namespace = request.session, request.naming, request.required("q"), request.text("namespace")
    if len(text) > LONGEST_TEXT:
        raise BadInput(f"query param q is over the limit of {LONGEST_TEXT} characters")
    limit = request.number("limit", 10, LARGEST_PAGE)
    kinds = request.choices("filter", _KINDS) or _KINDS
    by_time = "UPDATE_AT" in request.choices("sort", ("NAME", "UPDATE_AT"))
    after = parse_instant(request.text("after")) if request.text("after") else DAWN
    before = parse_instant(request.text("before")) if request.text("before") else FOREVER
    namespaces = {"DATASET": naming.namespace(namespace), "JOB": naming.job(namespace, "").namespace}
    hits = named_like(session, text, {kind: namespaces[kind] for kind in kinds}, after, before, limit, by_time=by_time)
    results = [
        {
            "name": name,
            "namespace": space,
            "type": kind,
            "nodeId": node_id(it),
            "updatedAt": format_instant(it.last_seen),
        }
        for name, space, kind, it in hits
    ]
    return {"results": results, "totalCount": len(results)}
