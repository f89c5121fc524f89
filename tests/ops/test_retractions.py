"""Listing events and retracting them."""

import json
import sqlite3
from contextlib import closing

import pytest

from graph_lineage.api.auth.key_file import KeyFile
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.graph import meta, recovery
from graph_lineage.graph.maintenance import contents, write_locked
from graph_lineage.ingest.unreadable import NO_LIMITS, check_message
from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage.retractions import retraction_event
from graph_lineage.server import retract
from tests.graph.test_arrivals import deliver, granting
from tests.ops.helpers import assert_equals_a_clean_replay, readiness, run, storage_of
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import WEBHOOK, wait_until

GOOD = [granting("t", "spy", at=5), *(ol.write("load", "t", {"x": "a.x"}, at=at) for at in range(1, 5))]
BAD = [
    granting("other", at=6, symlinks=["t"]),
    ol.write("load", "t", {"x": "evil.x"}, at=7, run="wrong", run_facets={"login": {"password": "hunter22"}}),
    ol.write("load", "t", {"x": "older.x"}, at=0),
]


def listed(server, *arguments):
    return json.loads(server.cli("events", "list", *arguments, "--format=json").stdout)


def graph_of(server):
    with write_locked(server.service.engine) as execute:
        return set(contents(execute))


def when_ready(*servers):
    wait_until(lambda: all(it.service.catch_up(0) and not readiness(it) for it in servers), "the refill")


@pytest.mark.parametrize("engine", ["embedded", pytest.param("neo4j", marks=pytest.mark.slow)])
def test_retracted_events_are_as_if_never_sent_and_stay_so(server, start_server, tmp_path):
    clean = start_server()
    clean.send(GOOD)
    deliver(server, "good", *GOOD, ol.write("elsewhere", "u", at=9, run="other"))
    deliver(server, "bad", *BAD)
    assert [it["sender"] for it in listed(server, "other")] == ["good"] * 5 + ["bad"] * 3
    [wrong] = listed(server, "--run", "wrong")
    assert (wrong["time"], wrong["type"], wrong["name"]) == ("2026-01-01T07:00:00Z", "COMPLETE", "load")
    assert (
        json.loads(server.cli("events", "show", wrong["id"][:12]).stdout)["run"]["facets"]["login"]["password"] == "***"
    )

    period = ["--sender", "bad", "--until", ol.time(6.5)]
    assert server.cli("retract", *period, "--dry-run").stdout.endswith("Would retract 2 events.\n")
    assert ask.reached(server, "t.x") == {"evil.x"}
    for arguments in (period, [wrong["id"][:12]], ["--run", "other"]):
        assert "Retracted" in server.cli("retract", *arguments, "--reason", "forged, password=hunter22").stdout
    assert ask.reached(server, "t.x") == {"a.x"}
    assert "0 events; 1 had been already" in server.cli("retract", wrong["id"], "--reason=again").stdout
    server.send(BAD)
    assert graph_of(server) == graph_of(clean)
    assert [it["retracted"] for it in listed(server, "--sender", "bad")] == [True] * 3
    made = json.loads(server.cli("retractions", "--format=json").stdout)
    assert (made[1]["events"], made[1]["reason"], len(made)) == ([wrong["id"]], "forged, password=***", 3)
    for arguments, cause in [
        ([made[0]["id"], "--reason=undo"], "cannot be retracted"),
        (["0" * 32, "--reason=typo"], "has no event"),
        (["--since=1d", "--reason=all"], "name the events"),
        (["--run=wrong"], "needs a reason"),
        (["abc", "--dry-run"], "ids: String should match"),
    ]:
        assert cause in server.cli("retract", *arguments).stderr

    server.stop()
    assert run("rebuild", *storage_of(server)).exit_code == 0
    assert run("backup", tmp_path / "backup", "--data-dir", server.settings.data_dir).exit_code == 0
    assert run("prune", "--before", ol.time(20), *storage_of(server)).stdout.startswith("Removed 2 runs")
    assert_equals_a_clean_replay(*storage_of(server))
    assert run("restore", tmp_path / "backup", "--data-dir", tmp_path / "restored").exit_code == 0
    restored = start_server(data_dir=tmp_path / "restored")
    when_ready(restored)
    assert graph_of(restored) == graph_of(clean)
    expected = graph_of(clean)
    exported = run("export-events", "--with-arrivals", "--data-dir", tmp_path / "restored").stdout
    assert clean.cli("ingest", "-", input=exported).exit_code == 0
    when_ready(clean)
    assert graph_of(clean) == expected


@pytest.mark.parametrize("engine", ["neo4j"])
def test_a_fleet_retracts_together_and_keeps_what_a_lost_server_wrote(make_server, monkeypatch, neo4j_database):
    one, other = make_server(), make_server()
    one.send([*GOOD, BAD[1]])
    other.send([BAD[1], ol.write("theirs", "u", {"x": "t.x"}, at=8)])
    done = one.cli("retract", "--run", "wrong", "--reason", "forged")
    assert f"Not searched: journal {other.service.journal.id}" in done.stderr
    when_ready(one, other)
    assert ask.reached(one, "u.x") == ask.reached(other, "u.x") == {"t.x", "a.x"}
    assert "forged" in other.cli("retractions").stdout
    folders = [*storage_of(one), f"--other-data-dir={other.settings.data_dir}"]
    assert run("rebuild", *folders).exit_code == 0
    wait_until(lambda: run("verify", *folders).stdout.startswith("The graph matches the journal: 7"), "the refill")
    when_ready(one, other)

    lost = other.service.journal.id
    other.stop()
    monkeypatch.setattr(retract, "REPLY_SECONDS", 0.1)
    first = listed(one)[0]["id"]
    assert f"the server of journal {lost} does not reply" in one.cli("retract", first, "--reason=x").stderr
    refused = run("rebuild", *storage_of(one))
    assert refused.exit_code == 1 and refused.stderr.endswith(f"add --force {lost}\n")
    # One that comes as an event cannot be refused, so it waits.
    one.send(retraction_event([first], 0, "root", "from a file"))
    wait_until(lambda: f"the server of journal {lost} has yet" in (readiness(one) or ""), "the reason")
    assert neo4j_database.cypher("MATCH (n:Dataset {name: 'u'}) RETURN n")
    assert run("rebuild", *storage_of(one), "--force", lost).exit_code == 0
    when_ready(one)
    assert not neo4j_database.cypher("MATCH (n:Dataset {name: 'u'}) RETURN n UNION MATCH (n:Role) RETURN n")


@pytest.mark.parametrize("engine", ["neo4j"])
def test_a_server_finishes_an_emptying_that_a_crash_cut_short(make_server, monkeypatch, neo4j_database):
    first = make_server()
    first.send([*GOOD, BAD[1]])
    neo4j_database.cypher("MATCH (d:Dataset {name: 't'}) CREATE (d)-[:LOOKED_AFTER_BY]->(:Team)")
    assert "LOOKED_AFTER_BY" in first.cli("retract", "--run=wrong", "--reason=x").stderr
    neo4j_database.cypher("MATCH (team:Team) DETACH DELETE team")
    with monkeypatch.context() as patch:
        patch.setattr("graph_lineage.graph.writer.finish_emptying", lambda _: 1 / 0)
        first.cli("retract", "--run=wrong", "--reason=x")
        wait_until(lambda: first.service.engine.read("read/meta", {})[0][2] == meta.RETRACTING, "the emptying")
        assert "for a retraction" in first.errors("{ namespaces }")[0]["message"]
        first.stop()
    neo4j_database.cypher("MATCH (n:Run|LineagePage) DETACH DELETE n")
    second = make_server(data_dir=first.settings.data_dir)
    when_ready(second)
    assert ask.reached(second, "t.x") == {"a.x"}
    assert not recovery.read(second.service.engine).due
    assert_equals_a_clean_replay(*storage_of(second))


def test_a_damaged_event_that_the_graph_holds_is_given_up_only_by_name(start_server):
    server = start_server()
    server.send([ol.write(job, job, {"x": "a.x"}) for job in "bcde"])
    folder, journal, ids = server.settings.data_dir, server.service.journal.id, [it["id"] for it in listed(server)]

    def damage(position):
        with closing(sqlite3.connect(folder / "journal.sqlite")) as database, database:
            database.execute("UPDATE events SET difference = x'00' WHERE position = ?", (position,))

    damage(1)
    assert "where event 1 " in server.cli("retract", ids[1], "--reason=x").stderr
    assert server.cli("retract", ids[0], "--reason=damaged").exit_code == 0
    assert ask.reached(server, "a.x", "FORWARD") == {"c.x", "d.x", "e.x"}
    server.stop()
    damage(2)
    assert "where event 2 " in run("rebuild", "--data-dir", folder).stderr
    assert "where event 2 " in run("rebuild", "--data-dir", folder, "--force", "another").stderr
    assert run("rebuild", "--data-dir", folder, "--force", journal).stdout.endswith("1 were set aside.\n")
    assert run("rebuild", "--data-dir", folder).exit_code == 0


@pytest.mark.parametrize("engine", [pytest.param("embedded", marks=pytest.mark.slow), "neo4j"])
def test_only_an_admin_key_lists_and_retracts_and_its_name_is_kept(serve_process, engine_environment):
    server = serve_process(env=engine_environment)
    file = KeyFile(server.data_dir / "keys.json")
    user, admin = file.create([Scope.INGEST, Scope.READ], "etl")[1], file.create([Scope.ADMIN], "root")[1]
    server.http.headers["Authorization"] = f"Bearer {user}"
    server.send([*GOOD, BAD[1]])
    assert server.post(WEBHOOK, retraction_event([], 0, "root", "forged")).status_code == 403
    for command in (["events", "list"], ["retractions"], ["retract", "--run=wrong", "--reason=x"]):
        assert "admin scope" in server.cli(*command, "--api-key", user).stderr
    assert server.cli("retract", "--run=wrong", "--reason=x", "--api-key", admin).exit_code == 0
    assert ask.reached(server, "t.x") == {"a.x"}
    assert json.loads(server.cli("retractions", "--format=json", "--api-key", admin).stdout)[0]["by"] == "root"


def test_a_queue_cannot_carry_a_retraction():
    with pytest.raises(BadInput, match="admin scope"):
        check_message(json.dumps(retraction_event([], 0, "root", "forged")).encode(), NO_LIMITS)


def test_a_retraction_reaches_every_server_of_a_shared_journal(start_server, neo4j_database, postgres):
    servers = [start_server(journal=postgres.uri, **neo4j_database.settings) for _ in range(2)]
    servers[0].send([*GOOD, BAD[1]])
    follower = next(it for it in servers if not it.service.is_projecting)
    assert follower.cli("retract", "--run=wrong", "--reason=x").stdout.endswith("Retracted 1 event.\n")
    for server in servers:
        wait_until(lambda it=server: it.service.catch_up(1), "the refill")
        assert ask.reached(server, "t.x") == {"a.x"}
    assert_equals_a_clean_replay("--journal", postgres.uri, *storage_of(follower))
