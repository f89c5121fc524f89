"""Which datasets a server has in a namespace."""

from graph_lineage.client import LARGEST_PAGE, Client
from graph_lineage.model.errors import Unavailable

_DATASETS = """query Datasets($namespace: String!, $first: Int!, $after: String) {
  page: datasets(namespace: $namespace, first: $first, after: $after) { items { name dropped } next }
}"""


def dataset_names(server: Client, namespace: str, *, dropped: bool) -> list[str]:
    """Either the dropped ones or the others."""
    pages = server.pages(_DATASETS, {"namespace": namespace, "first": LARGEST_PAGE})
    return [item["name"] for page in pages for item in page["items"] if item["dropped"] == dropped]


def require_current(server: Client) -> None:
    """An import sends only what differs from the graph, so it cannot go by answers that are stale."""
    if server.stale:
        raise Unavailable(f"the graph at {server.url} is behind, so what the last import left is unknown: try again")
