"""A dataset's grants over time, and what each change gave or took."""

from typing import Any, NamedTuple

from graph_lineage.client.http import Connection, Json
from graph_lineage.model.errors import NotFound
from graph_lineage.model.time import DAWN, FOREVER, parse_instant

_GRANTS = """
query Grants($namespace: String!, $name: String!, $window: Window) {
  dataset(namespace: $namespace, name: $name) {
    grantHistory(window: $window) {
      role since until capabilities rowFiltered visibleFields maskedFields
      sinceArrival { ...Arrived } untilArrival { ...Arrived }
    }
    grantEvents(window: $window) { time roles arrival { ...Arrived } }
  }
}
fragment Arrived on Arrival { receivedAt sender late eventId }
"""


class GrantChange(NamedTuple):
    time: str
    role: str
    gained: list[str]
    lost: list[str]
    received_at: str | None = None
    sender: str | None = None
    late: bool | None = None
    event: str | None = None


def grant_history(client: Connection, dataset: Json, window: Json | None = None) -> list[Json]:
    return grants_and_events(client, dataset, window)[0]


def grants_and_events(client: Connection, dataset: Json, window: Json | None = None) -> tuple[list[Json], list[Json]]:
    found = client.graphql(_GRANTS, dataset | {"window": window})["dataset"]
    if found is None:
        raise NotFound(f"no dataset {dataset['name']!r} in namespace {dataset['namespace']!r}")
    return found["grantHistory"], found["grantEvents"]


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
            arrival = began[time, role]["sinceArrival"] if (time, role) in began else ended[time, role]["untilArrival"]
            changes.append(GrantChange(time, role, gained, lost, *_arrived(arrival)))
    return changes


def unshown_events(events: list[Json], changes: list[GrantChange]) -> list[GrantChange]:
    """Those that no change names. Such an event may have kept a grant from ever holding, or been overruled."""
    shown = {each.event for each in changes}
    return [
        GrantChange(each["time"], ", ".join(each["roles"]), [], [], *_arrived(each["arrival"]))
        for each in events
        if each["arrival"]["eventId"] not in shown
    ]


def _arrived(arrival: Json | None) -> list[Any]:
    return [(arrival or {}).get(name) for name in ("receivedAt", "sender", "late", "eventId")]


def _rights(grant: Json | None) -> list[str]:
    if grant is None:
        return []
    rows = ["some rows" if grant["rowFiltered"] else "all rows"] if "select" in grant["capabilities"] else []
    masked = (f"{name} (masked)" for name in grant["maskedFields"])
    return [*grant["capabilities"], *rows, *grant["visibleFields"], *masked]
