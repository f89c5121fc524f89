"""Node ids, and the lookup of names. An id joins names with colons and escapes none, so it is tried at each colon."""

from collections.abc import Iterator
from itertools import combinations

from graph_lineage.api.marquez.request import MarquezRequest
from graph_lineage.graph.read_names import find_names
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import BadInput, NotFound
from graph_lineage.services.catalog import parent_job
from graph_lineage.services.lineage.renames import inherited_field

Node = DatasetView | FieldView | Job

MOST_COLONS = 24
_MOST_PARENT_PARTS = 24
_LONGEST_QUOTED = 200


def node_id(node: Node) -> str:
    if isinstance(node, FieldView):
        return ":".join(("datasetField", *node.dataset.name, node.name))
    if isinstance(node, DatasetView):
        return ":".join(("dataset", *node.name))
    return f"job:{node.namespace}:{node.name}"


def not_found(kind: str, name: str, advice: str = "") -> NotFound:
    return NotFound(f"{kind} '{name[:_LONGEST_QUOTED]}' not found.{advice}")


def find_job(request: MarquezRequest, namespace: str, name: str) -> Job | None:
    """By its own name, or by the one that Marquez gives it: its parent's name, a dot, and its own."""
    parts = name.split(".", _MOST_PARENT_PARTS)
    keys = {".".join(parts[:cut]): request.naming.job(namespace, ".".join(parts[cut:])).id for cut in range(len(parts))}
    jobs = request.session.find_jobs(keys.values())
    for prefix, key in keys.items():
        if job := jobs.get(key):
            parent = parent_job(request.session, job) if prefix else None
            if not prefix or (parent and f".{prefix}".endswith(f".{parent.name}")):
                return job
    return None


def require_node(request: MarquezRequest, kinds: tuple[str, ...]) -> Node:
    given = request.required("nodeId")
    kind, _, names = given.partition(":")
    if kind not in kinds:
        raise BadInput(f"query param nodeId must start with {' or '.join(each + ':' for each in kinds)}")
    if names.count(":") > MOST_COLONS:
        raise BadInput(f"query param nodeId may hold at most {MOST_COLONS} colons after its kind")
    found: Iterator[Node | None]
    if kind == "job":
        found = (find_job(request, *split) for split in _splits(names, 2))
    elif kind == "dataset":
        found = (view for view, _ in _datasets(request, names, 2))
    else:
        found = (inherited_field(request.session, view, field) for view, field in _datasets(request, names, 3))
    for node in found:
        if node:
            return node
    raise not_found("Node", given, " Versions, as in `#uuid`, are not served." if "#" in names else "")


def _splits(text: str, count: int) -> Iterator[list[str]]:
    colons = [position for position, character in enumerate(text) if character == ":"]
    for cuts in combinations(colons, count - 1):
        yield [text[start + 1 : end] for start, end in zip((-1, *cuts), (*cuts, len(text)), strict=True)]


def _datasets(request: MarquezRequest, text: str, count: int) -> Iterator[tuple[DatasetView, str]]:
    """Each stored dataset that the first two parts could name, with the last part."""
    readings = [(request.naming.dataset(parts[0], parts[1]), parts[-1]) for parts in _splits(text, count)]
    stored = find_names(request.session, (name for name, _ in readings))
    views = request.session.datasets(stored.values())
    return ((views[stored[name]], last) for name, last in readings if name in stored)
