"""An endless, seeded stream of events in which many jobs share a few hot datasets."""

import itertools
import random

from tests.support import events as ol

HOT = [f"hot{number}" for number in range(6)]
JOBS = 12
FIELDS = ["id", "amount", "email", "day"]
RUNS_AN_HOUR = 4


def endless_events(seed, heartbeats=1):
    """Each run is a START, some RUNNING and an end, and each of those carries a facet that no other event has."""
    chance = random.Random(seed)
    for number in itertools.count():
        yield from _run(number, chance, heartbeats)
        if chance.random() < 0.05:
            tags = ol.grant(chance.choice(["analyst", "auditor"]), visible=chance.sample(FIELDS, 2))
            yield ol.define(chance.choice(HOT), fields=FIELDS, tags=tags, at=number / RUNS_AN_HOUR)


def some_events(count, seed=1):
    return list(itertools.islice(endless_events(seed), count))


def _run(number, chance, heartbeats):
    job, at = chance.randrange(JOBS), number / RUNS_AN_HOUR
    source, other = HOT[job % len(HOT)], HOT[(job + chance.choice([1, 1, 1, 2])) % len(HOT)]
    columns = {field: [f"{source}.{field}", f"{other}.{field}"] for field in FIELDS}
    output = HOT[(job + 3) % len(HOT)] if job % 2 else f"mart{job}"
    end = chance.choices(["COMPLETE", "FAIL", "ABORT"], [18, 1, 1])[0]
    for step, state in enumerate(["START", *["RUNNING"] * heartbeats, end]):
        later = step * (0.6 / (heartbeats + 1))
        details = {"run": ol.run_id(number), "at": at + later, "run_facets": {f"step{step}": ol.facet(of=number)}}
        if state == "RUNNING":
            yield ol.run_event(f"job{job}", state, **details)
        else:
            yield ol.write(f"job{job}", output, columns, keys=[f"{other}.id"], fields=FIELDS, state=state, **details)


def mark_of(event):
    """What shows in the graph if, and only if, this run event got there. None for a definition."""
    return (event["run"]["runId"], *event["run"]["facets"]) if "run" in event else None


def marks_in_graph(client):
    query = "query ($after: String) { runs(first: 1000, after: $after) { items { runId: id facets } next } }"
    marks, after = set(), None
    while True:
        page = client.query(query, after=after)["runs"]
        marks.update((run["runId"], facet) for run in page["items"] for facet in run["facets"])
        if not (after := page["next"]):
            return marks
