"""Who really read or wrote a dataset, beside who may."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from graph_lineage.client.grants import grant_history
from graph_lineage.client.http import LARGEST_PAGE, Connection, Json

_QUERY = """
query WhoUsed($dataset: DatasetRef!, $window: Window, $first: Int!, $after: String) {
  page: runs(dataset: $dataset, window: $window, first: $first, after: $after) {
    items { state startedAt subject roles inputs { id } outputs { id } }
    next
  }
}
"""
_ID = "query Id($namespace: String!, $name: String!) { dataset(namespace: $namespace, name: $name) { id } }"


@dataclass
class RoleUsage:
    role: str | None
    may: list[str] = field(default_factory=list)
    reads: int = 0
    writes: int = 0
    failed: int = 0
    last: str | None = None
    subjects: list[str] = field(default_factory=list)


def usage_by_role(client: Connection, dataset: Json, window: Json | None = None) -> list[RoleUsage]:
    """A run with several roles counts for each. The entry without a role holds the runs that named none."""
    grants = grant_history(client, dataset, window)
    pages = client.pages(_QUERY, {"dataset": dataset, "window": window, "first": LARGEST_PAGE})
    return _count(client.graphql(_ID, dataset)["dataset"], grants, (run for page in pages for run in page["items"]))


def _count(dataset: Json, grants: list[Json], newest_first: Iterable[Json]) -> list[RoleUsage]:
    uses: dict[str | None, RoleUsage] = {}
    subjects: dict[str | None, set[str]] = {}
    for grant in grants:
        use = uses.setdefault(grant["role"], RoleUsage(grant["role"]))
        use.may = sorted({*use.may, *grant["capabilities"]})
    for run in newest_first:
        for role in run["roles"] or [None]:
            use = uses.setdefault(role, RoleUsage(role))
            use.last = use.last or run["startedAt"]
            subjects.setdefault(role, set()).update(filter(None, [run["subject"]]))
            if run["state"] in ("FAIL", "ABORT"):
                use.failed += 1
            else:
                use.reads += dataset in run["inputs"]
                use.writes += dataset in run["outputs"]
    for role, names in subjects.items():
        uses[role].subjects = sorted(names)
    return [uses[role] for role in sorted(uses, key=lambda role: (role is None, role))]
