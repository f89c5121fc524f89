"""A dataset's grants over time, and what each change gave or took."""

from typing import NamedTuple

from graph_lineage.client.http import Client, Json
from graph_lineage.model.errors import NotFound
from graph_lineage.model.time import DAWN, FOREVER, parse_instant

_GRANTS = """
query Grants($namespace: String!, $name: String!, $window: Window) {
  dataset(namespace: $namespace, name: $name) {
    grantHistory(window: $window) { role since until capabilities rowFiltered visibleFields maskedFields }
  }
}
"""


class GrantChange(NamedTuple):
    time: str
    role: str
    gained: list[str]
    lost: list[str]


def grant_history(client: Client, dataset: Json, window: Json | None = None) -> list[Json]:
    found = client.graphql(_GRANTS, dataset | {"window": window})["dataset"]
    if found is None:
        raise NotFound(f"no dataset {dataset['name']!r} in namespace {dataset['namespace']!r}")
    return list(found["grantHistory"])


def grant_changes(history: list[Json], since: str | None = None, until: str | None = None) -> list[GrantChange]:
    """Oldest first. Give the whole history: a change at the window's edge is told against the grant before it."""
    start, end = parse_instant(since) if since else DAWN, parse_instant(until) if until else FOREVER
    began = {(grant["since"], grant["role"]): grant for grant in history}
    ended = {(grant["until"], grant["role"]): grant for grant in history if grant["until"]}
    changes = []
    for time, role in sorted(began | ended, key=lambda change: (parse_instant(change[0]), change[1])):
        if start <= parse_instant(time) < end:
            before, after = (dict.fromkeys(_rights(side.get((time, role)))) for side in (ended, began))
            gained, lost = [it for it in after if it not in before], [it for it in before if it not in after]
            changes.append(GrantChange(time, role, gained, lost))
    return changes


def _rights(grant: Json | None) -> list[str]:
    if grant is None:
        return []
    rows = ["some rows" if grant["rowFiltered"] else "all rows"] if "select" in grant["capabilities"] else []
    masked = (f"{name} (masked)" for name in grant["maskedFields"])
    return [*grant["capabilities"], *rows, *grant["visibleFields"], *masked]
