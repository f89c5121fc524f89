"""When each fact arrived and who sent it."""

import csv
import io
import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from graph_lineage.graph.write import timeline
from graph_lineage.ingest.unreadable import NO_LIMITS
from graph_lineage.model.arrivals import LATE_AFTER, RunArrivals, arrival_of
from graph_lineage.model.time import parse_instant
from tests.ops.helpers import assert_equals_a_clean_replay, run, storage_of
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.histories import in_parts, shuffled

ARRIVAL = "{ sender late }"
HISTORY = f"grantHistory {{ role sinceArrival {ARRIVAL} untilArrival {ARRIVAL} }}"
EVENTS = f"grantEvents {{ roles arrival {ARRIVAL} }}"
ON_TIME, FORGED = {"sender": "acl", "late": False}, {"sender": "etl", "late": True}


def deliver(server, sender, *events, delay=1):
    """As if each had arrived this many microseconds after its time."""
    sent = [
        NO_LIMITS.check(it)._replace(sender=sender, received=parse_instant(it["eventTime"]) + delay) for it in events
    ]
    server.service.accept(sent).result()
    server.settle()


def granting(name, *roles, **details):
    tags = [tag for role in roles for tag in ol.grant(role, visible=["x"])]
    return ol.define(name, fields=["x"], tags=tags, producer=ol.ACL_PRODUCER, **details)


def test_a_back_dated_event_leaves_a_trace_however_it_removes_a_grant(server):
    by_run = ol.write("load", "by_run", fields=["x"], tags=ol.grant("spy"), at=5)
    deliver(server, "acl", by_run, *(granting(it, "spy", at=5) for it in ("cut", "tied", "dropped", "aliased")))
    deliver(
        server,
        "etl",
        granting("cut", at=6),
        granting("tied", at=5, lifecycle="CREATE"),
        granting("by_run", at=1),
        ol.write("drop", "dropped", lifecycle="DROP", at=6),
        granting("other", at=6, symlinks=["aliased"]),
        delay=LATE_AFTER + 1,
    )
    for name in ("cut", "dropped", "aliased"):
        ended = [{"role": "spy", "sinceArrival": ON_TIME, "untilArrival": FORGED}]
        assert ask.dataset(server, name, HISTORY)["grantHistory"] == ended, name
    for name in ("tied", "by_run"):
        found = ask.dataset(server, name, f"{HISTORY} {EVENTS}")
        assert found["grantHistory"] == []
        assert found["grantEvents"][-1] == {"roles": [], "arrival": FORGED}
        assert "arrived late at 2026-01-01T" in server.cli("grants", name).stderr
    assert ask.dataset(server, "tied", EVENTS)["grantEvents"][0] == {"roles": ["spy"], "arrival": ON_TIME}

    def table(*command):
        return list(csv.DictReader(io.StringIO(server.cli(*command, "--format", "csv").stdout)))

    assert [(it["sender"], it["late"]) for it in table("grants", "cut")] == [("acl", "no"), ("etl", "yes")]
    assert [(it["sender"], it["late"]) for it in table("runs")] == [("etl", "yes"), ("acl", "no")]
    [before], [after] = (table("matrix", "cut", "--at", ol.time(at)) for at in (5.5, 7))
    assert (before["spy"], before["sender"], before["received_at"]) == ("VISIBLE", "acl", "2026-01-01T05:00:00.000001Z")
    assert (after["sender"], after["late"]) == ("etl", "yes")
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))


def random_events(chance):
    for number in range(70):
        name, at = chance.choice("abc"), chance.randrange(30)
        tags = chance.choice([[], [ol.tag("pii")], ol.grant("r"), ol.grant("s")])
        details = chance.choice([{}] * 9 + [{"lifecycle": "DROP"}, {"symlinks": [chance.choice("abc")]}])
        if chance.random() < 0.3:
            yield ol.define(name, tags=tags, at=at, producer=chance.choice([ol.PRODUCER, ol.ACL_PRODUCER]), **details)
        else:
            yield ol.write("load", name, tags=tags, at=at, run=ol.run_id(number), **details)


@pytest.mark.parametrize("seed", [1, *(pytest.param(it, marks=pytest.mark.slow) for it in range(2, 20))])
def test_any_order_and_a_prune_leave_what_a_replay_gives(server, seed, monkeypatch):
    monkeypatch.setattr(timeline, "_MOST_ENTRIES", 4)
    events = list(random_events(random.Random(seed)))
    for number, part in enumerate(in_parts(shuffled(events, seed), 7)):
        deliver(server, f"key{number}", *part, delay=number * LATE_AFTER // 3)
        if number == 4:
            server.cli("separate", "a", "b")
    server.stop()
    assert run("prune", "--before", ol.time(20), *storage_of(server)).exit_code == 0
    assert_equals_a_clean_replay(*storage_of(server))


@pytest.mark.parametrize("engine", ["neo4j"])
def test_an_event_in_two_journals_counts_from_its_first_arrival(make_server, neo4j_database):
    one, other, events = make_server(), make_server(), [granting("t", "spy"), ol.write("load", "t", at=1)]
    deliver(one, "etl", *events, delay=2 * LATE_AFTER)
    deliver(other, "acl", *events)
    assert ask.dataset(other, "t", EVENTS)["grantEvents"] == [{"roles": ["spy"], "arrival": ON_TIME}]
    stored = "MATCH (n:Run|GrantEvent) RETURN n.sender AS sender, n.late AS late, n.receivedAt.year AS year"
    assert neo4j_database.cypher(stored) == [ON_TIME | {"year": 2026}] * 2
    folders = [*storage_of(one), f"--other-data-dir={other.settings.data_dir}"]
    assert_equals_a_clean_replay(*folders)
    neo4j_database.cypher("MATCH (run:Run) SET run.sender = 'someone'")
    assert "different  Run" in run("verify", *folders).stdout


def test_a_long_run_keeps_few_arrivals_and_the_same_in_any_order():
    chance = random.Random(1)
    digests = [chance.randbytes(16) for _ in range(30)]
    arrivals = [arrival_of(chance.choice(digests), 0, chance.randrange(LATE_AFTER), "a") for _ in range(60)]
    arrivals.append(late := arrival_of(chance.randbytes(16), -LATE_AFTER, 1, "b"))
    results = [RunArrivals() for _ in range(20)]
    for result in results:
        for each in chance.sample(arrivals, len(arrivals)) + arrivals[:9]:
            result.add(each)
    assert all(each == results[0] for each in results)
    assert (results[0].shown, len({it.event for it in results[0].kept})) == (late, 8)


def test_only_an_admin_key_brings_the_arrivals_of_an_export(embedded_server, serve_process):
    deliver(embedded_server, "acl", *(ol.write("load", "t", at=at) for at in (1, 2, 3)))
    export = ["export-events", "--data-dir", embedded_server.settings.data_dir]
    lines = run(*export, "--with-arrivals").stdout.splitlines()
    assert json.loads(lines[0])["graphLineage_arrival"] == {
        "receivedAt": "2026-01-01T01:00:00.000001Z",
        "sender": "acl",
    }
    keys = {"ingest": "i" * 32, "admin": "a" * 32}
    server = serve_process(env={f"GRAPH_LINEAGE_{scope.upper()}_KEYS": key for scope, key in keys.items()})
    for line, key in zip(lines, keys.values(), strict=False):
        assert server.cli("ingest", "-", "--api-key", key, input=line).exit_code == 0
    assert server.post("/api/v1/lineage", json.loads(lines[2]), Authorization=f"Bearer {keys['ingest']}").is_success
    third, second, first = (
        it["arrival"] for it in json.loads(server.cli("runs", "--format=json", "--api-key", keys["admin"]).stdout)
    )
    assert second.items() >= ON_TIME.items()
    for forged in (first, third):
        assert forged["late"] and forged["sender"] not in (None, "acl")
        assert datetime.now(UTC) - datetime.fromisoformat(forged["receivedAt"]) < timedelta(minutes=10)
    assert run("export-events", "--data-dir", server.data_dir).stdout == run(*export).stdout
