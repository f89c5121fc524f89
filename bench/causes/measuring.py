"""Sends the days to a server, asks it about each incident, and scores the answers."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from time import perf_counter
from typing import Any

from bench.causes.events import Days
from bench.causes.job_profiles import FIRST_DAY, midnight
from bench.causes.planting import DAYS, Incident, Plan
from bench.client import Address, send
from graph_lineage.client import Client

_CHANGE = "kind time message dataset { name } field { name }"
_CAUSES = f"""query($dataset: DatasetRef!, $field: String, $window: Window!) {{
  rootCauseSearch(dataset: $dataset, field: $field, window: $window, first: 1000) {{
    totalCount complete blindSpots {{ kind }}
    causes {{ change {{ {_CHANGE} }} depth reason owners path {{ dataset {{ name }} field {{ name }} }} }} }} }}"""
_FEED = f"""query($window: Window, $kinds: [ChangeKind!], $first: Int!, $after: String) {{
  page: changes(window: $window, kinds: $kinds, first: $first, after: $after) {{ items {{ {_CHANGE} }} next }} }}"""
_BATCH = 500


@dataclass
class Score:
    healthy: int = 0
    places: dict[Incident, int | None] = field(default_factory=dict)
    """From 1. None if the cause was not listed."""
    listed: list[int] = field(default_factory=list)
    unrelated: int = 0
    """Decoys that were listed although their column does not reach the field."""
    false_alarms: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)

    def share_within(self, place: int, kind: str | None = None) -> float:
        found = [it for incident, it in self.places.items() if kind in (None, incident.kind)]
        return sum(each is not None and each <= place for each in found) / max(1, len(found))

    @property
    def false_share(self) -> float:
        return self.false_alarms.total() / self.healthy


def load(url: str, days: Days, count: int) -> None:
    address, events = Address(url), days.events(count)
    batches = iter(lambda: list(islice(events, _BATCH)), [])
    requests = ([address.post("/api/v1/lineage/batch", b"[" + b",".join(each) + b"]")] for each in batches)
    asyncio.run(send(address, requests, 1))


def score(client: Client, plan: Plan, days: Days, count: int) -> Score:
    found = Score(len(days.healthy))
    for incident in plan.incidents:
        dataset = {"namespace": plan.warehouse.namespace, "name": incident.asked.table}
        asked = {"dataset": dataset, "field": incident.asked.name, "window": _window(incident.day, incident.day + DAYS)}
        started = perf_counter()
        answer = client.graphql(_CAUSES, asked)["rootCauseSearch"]
        found.seconds.append(perf_counter() - started)
        changes = [each["change"] for each in answer["causes"]]
        found.places[incident] = next((place for place, it in enumerate(changes, 1) if _is_cause(it, incident)), None)
        found.listed.append(answer["totalCount"])
        found.unrelated += sum(
            _place(each) in incident.unrelated for each in changes if each["kind"] != "LINEAGE_CHANGED"
        )
    asked = {"window": _window(0, count), "kinds": ["VOLUME_CHANGED", "OVERDUE"], "first": 10_000}
    for change in (each for page in client.pages(_FEED, asked) for each in page["items"]):
        table, day = change["dataset"]["name"], (datetime.fromisoformat(change["time"]) - FIRST_DAY).days
        # A write that is missed late in the day is overdue on the next.
        days_to_blame = (day, day - 1) if change["kind"] == "OVERDUE" else (day,)
        if all((table, each) not in plan.troubles or plan.troubles[table, each].is_healthy for each in days_to_blame):
            found.false_alarms[change["kind"]] += 1
    return found


def _window(first: int, end: int) -> dict[str, str]:
    return {"start": midnight(first).isoformat(), "end": midnight(end).isoformat()}


def _place(change: Any) -> tuple[str, str | None]:
    return change["dataset"]["name"], change["field"] and change["field"]["name"]


def _is_cause(change: Any, incident: Incident) -> bool:
    table, column = _place(change)
    table = table.rpartition(".")[0] if incident.kind == "SOURCE_DETACHED" else table
    return (change["kind"], table, column) == (incident.kind, incident.table, incident.column)
