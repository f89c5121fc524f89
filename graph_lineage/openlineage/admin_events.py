"""The events that only an admin may send. Each is a DatasetEvent with one of these facets."""

import orjson

from graph_lineage.openlineage import decisions, notes, retractions
from graph_lineage.util.lenient import members

ADMIN_FACETS = (notes.FACET, decisions.FACET, retractions.FACET)

_AS_STORED = tuple(map(orjson.dumps, ADMIN_FACETS))


def admin_facet(body: bytes) -> str | None:
    """`body` is canonical JSON, as the journal stores it, where a facet's name has only one spelling."""
    if not any(name in body for name in _AS_STORED):
        return None
    facets = members(members(orjson.loads(body).get("dataset")).get("facets"))
    return next((name for name in ADMIN_FACETS if name in facets), None)
