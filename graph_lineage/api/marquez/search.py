"""`/api/v1/search`: datasets and jobs by a part of their name."""

from typing import NamedTuple

from graph_lineage.api.marquez.asking import Asked
from graph_lineage.api.marquez.nodes import node_id
from graph_lineage.api.marquez.shapes import Shape
from graph_lineage.graph.paging import LARGEST_PAGE
from graph_lineage.graph.read_listings import datasets_named_like, jobs_named_like
from graph_lineage.graph.search import LONGEST_TEXT
from graph_lineage.model.errors import BadInput
from graph_lineage.model.time import DAWN, FOREVER, format_instant, parse_instant

_KINDS = ("DATASET", "JOB")


class _Hit(NamedTuple):
    name: str
    namespace: str
    type: str
    nodeId: str
    updated: int


def search(asked: Asked) -> Shape:
    session, naming, text, namespace = asked.session, asked.naming, asked.required("q"), asked.text("namespace")
    if len(text) > LONGEST_TEXT:
        raise BadInput(f"query param q is over the limit of {LONGEST_TEXT} characters")
    limit = asked.number("limit", 10, LARGEST_PAGE)
    kinds = asked.choices("filter", _KINDS) or _KINDS
    by_time = "UPDATE_AT" in asked.choices("sort", ("NAME", "UPDATE_AT"))
    after = parse_instant(asked.text("after")) if asked.text("after") else DAWN
    before = parse_instant(asked.text("before")) if asked.text("before") else FOREVER
    # Times are known only once a match is loaded. Otherwise twice the limit will do, as two names may be one dataset.
    first = LARGEST_PAGE if by_time or (after, before) != (DAWN, FOREVER) else max(1, 2 * limit)

    hits = []
    if "DATASET" in kinds:
        for view in datasets_named_like(session, text, naming.namespace(namespace), first):
            hits.append(_Hit(view.name.name, view.name.namespace, "DATASET", node_id(view), view.last_seen))
    if "JOB" in kinds:
        for job in jobs_named_like(session, text, naming.job(namespace, "").namespace, first):
            hits.append(_Hit(job.name, job.namespace, "JOB", node_id(job), job.last_seen))
    hits = sorted(hit for hit in hits if after < hit.updated < before)
    if by_time:
        hits.sort(key=lambda hit: -hit.updated)
    return {"results": [_shape(hit) for hit in hits[:limit]], "totalCount": len(hits[:limit])}


def _shape(hit: _Hit) -> Shape:
    shape = hit._asdict()
    shape["updatedAt"] = format_instant(shape.pop("updated"))
    return shape
