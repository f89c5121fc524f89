"""Servers that keep their journal in PostgreSQL."""

import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from graph_lineage.api.auth.key_file import KeyFile
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.journal.opening import open_existing, open_journal, open_shared
from graph_lineage.settings import Role
from tests.journal.events import wide_run
from tests.maintenance import frozen as frozen_folders
from tests.ops.helpers import assert_equals_a_clean_replay, metrics, readiness, run, storage_of
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.postgres import PASSWORD, frozen
from tests.support.servers import WEBHOOK, wait_until

FROM_THE_FUTURE = ol.write("early", "never", {"x": "a.x"}) | {"eventTime": "2999-01-01T00:00:00Z"}


def copy_to(name, at=0):
    return ol.write(f"load {name}", name, {"x": "a.x"}, at=at)


def readers(server):
    return {name.removesuffix(".x") for name in ask.reached(server, "a.x", "FORWARD")}


def accepted(server, event):
    wait_until(lambda: server.post(WEBHOOK, event).status_code == 201, "the event to be accepted")


def assert_refused(server):
    response = server.post(WEBHOOK, copy_to("refused"))
    assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert PASSWORD not in response.text


def test_a_server_outlives_postgresql_and_takes_its_keys_from_it(postgres, serve_process):
    def bearer(*flags):
        made = run("keys", "create", *flags, "--journal", postgres.uri)
        return {"Authorization": f"Bearer {made.stdout.strip()}"}

    admin = bearer("--scope", "admin")
    postgres.stop()
    try:
        server = serve_process("--log-level", "debug", env={"GRAPH_LINEAGE_JOURNAL": postgres.uri})
        assert_refused(server)
        assert server.post("/graphql", {"query": "{ status { problem } }"}).status_code == 503
    finally:
        postgres.start()
    wait_until(lambda: server.post(WEBHOOK, copy_to("b")).status_code == 401, "the keys to be read")
    server.http.headers.update(admin)
    spark = bearer("--scope", "ingest", "--name", "spark")
    assert server.post(WEBHOOK, copy_to("b"), **spark).status_code == 201
    run("keys", "revoke", spark["Authorization"].split()[1], "--journal", postgres.uri)
    wait_until(lambda: server.post(WEBHOOK, copy_to("b"), **spark).status_code == 401, "the key to be revoked")
    assert readers(server) == {"b"}

    accepted(server, copy_to("c"))
    postgres.kill()
    postgres.start()
    assert postgres.sql("SELECT sender = 'spark' FROM events ORDER BY position") == [(True,), (False,)]
    wait_until(lambda: not readiness(server), "the server to recover")
    with postgres.frozen():
        assert_refused(server)
        wait_until(lambda: "cannot be used" in (readiness(server, "ingest") or ""), "the outage to show")
        problem = server.query("{ status { problem } }")["status"]["problem"]
        assert server.answer("{ jobs { next } }")["extensions"]["stale"]
        assert metrics(server)["accepting"] == 0
    accepted(server, copy_to("d"))
    wait_until(lambda: readers(server) == {"b", "c", "d"}, "the projection")
    assert "postgresql://127.0.0.1" in problem and PASSWORD not in problem + server.output


@pytest.mark.parametrize("engine", ["neo4j"])
def test_servers_with_roles_read_each_others_writes_and_hold_no_state(postgres, make_server, tmp_path):
    ingest, query, first = (
        make_server(journal=postgres.uri, role=role) for role in (Role.INGEST, Role.QUERY, Role.PROJECT)
    )
    for event in (copy_to("b"), FROM_THE_FUTURE):
        assert ingest.post(WEBHOOK, event).status_code == 201
    assert readers(query) == {"b"}
    assert query.status() == {"pendingEvents": 0, "failedEvents": 1}
    assert [readiness(it) for it in (ingest, query, first)] == [None] * 3
    assert "--role ingest" in readiness(ingest, "queries") and "--role query" in readiness(query, "ingest")
    assert "ask one with --role ingest" in query.post(WEBHOOK, copy_to("c")).json()["error"]
    assert "ask one with --role query" in ingest.post("/graphql", {}).json()["error"]

    refused = make_server(journal=postgres.uri, role_prefix="other.")
    wait_until(lambda: "refused by the graph" in (readiness(refused) or ""), "the refusal")
    second = make_server(journal=postgres.uri)
    assert [metrics(it)["projecting"] for it in (ingest, query, first, second)] == [0, 0, 1, 0]
    first.stop()
    ingest.post(WEBHOOK, copy_to("c"))
    assert readers(query) == readers(second) == {"b", "c"}
    wait_until(lambda: not readiness(query), "the new projector's report")
    assert [metrics(it)["projecting"] for it in (refused, second)] == [0, 1]
    refused.stop()
    query.service.journal.set_aside(1, "a fault that has passed")
    retried = [query.http.post(f"/api/v1/admin/set-aside/{it}/retry").json()["projected"] for it in (1, 2)]
    assert retried == [True, False]

    anywhere = storage_of(query)
    assert run("rebuild", *anywhere).stdout.startswith("Replayed 3 events; 1 were")
    assert run("prune", "--before", "1d", *anywhere).exit_code == 0
    assert_equals_a_clean_replay(*anywhere)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_no_event_is_skipped_after_postgresql_goes_back_in_time(postgres, make_server):
    server = make_server(journal=postgres.uri)
    server.send(copy_to("b"))
    postgres.stop()
    data, earlier = postgres.folder / "data", postgres.folder / "earlier"
    subprocess.run(["cp", "-a", data, earlier], check=True)
    postgres.start()
    for name in "cde":
        accepted(server, copy_to(name))
    wait_until(lambda: len(readers(server)) == 4, "the projection")
    with server.service.projector._turn:  # A busy projector has yet to notice, and f takes a position that it holds.
        server.service.projector.notify()
        postgres.stop()
        wait_until(lambda: server.service.journal.problem, "the outage to show")
        shutil.rmtree(data)
        earlier.rename(data)
        postgres.start()
        accepted(server, copy_to("f"))
        assert not server.service.catch_up(0.2)
    wait_until(lambda: not readiness(server), "the server to recover")
    assert readers(server) == set("bcdef")


@pytest.mark.slow
def test_a_frozen_projector_is_replaced_and_does_no_harm_when_it_wakes(postgres, neo4j_database, serve_process):
    env = neo4j_database.environment | {"GRAPH_LINEAGE_JOURNAL": postgres.uri}
    first = serve_process("--role", "project", env=env)
    wait_until(lambda: metrics(first)["projecting"] and not readiness(first), "an election")
    second = serve_process(env=env)
    assert second.post(f"{WEBHOOK}/batch", [copy_to("b", at) for at in range(3000)]).is_success
    wait_until(lambda: metrics(first)["events_projected_total"], "the first batch")
    with frozen(first.process.pid):
        second.send(copy_to("c"))
        assert readers(second) == {"b", "c"}
    time.sleep(2)
    second.send(copy_to("d"))
    assert [metrics(it)["projecting"] for it in (first, second)] == [0, 1]
    assert_equals_a_clean_replay(env=env)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--role ingest", "--role ingest needs --journal"),
        ("--role query --journal postgresql:///x", "--role query needs --neo4j"),
        ("--role project --journal postgresql:///x --neo4j bolt://127.0.0.1:1 --kafka 127.0.0.1:1", "--kafka needs"),
        ("--demo --journal postgresql:///x", "must not write to --journal"),
    ],
)
def test_what_cannot_work_is_refused_by_name(flags, cause):
    result = run("serve", *flags.split(), env={"GRAPH_LINEAGE_KAFKA_TOPIC": "events" if "kafka" in flags else None})
    assert result.exit_code == 2 and cause in result.stderr


def test_folders_are_moved_repeatably_and_the_graph_carries_on(postgres, make_server, engine, tmp_path):
    old = [make_server() for _ in range(2 if engine == "neo4j" else 1)]
    folders = [server.settings.data_dir for server in old]
    old[-1].service.ingest([copy_to("b")], "spark")
    old[-1].send(FROM_THE_FUTURE)
    old[0].service.ingest([copy_to("b"), copy_to("c")], "airflow")
    key, _ = KeyFile(folders[0] / "keys.json").create([Scope.READ], "dashboard")
    move = ["move-journal", *folders, "--journal", postgres.uri]
    moved = run(*move)
    assert "Added 3 events and 1 key" in moved.stdout and "still using" in moved.stderr
    old[-1].send(copy_to("d"))
    for server in old:
        server.settle()
        server.stop()
    KeyFile(folders[0] / "keys.json").revoke(key.id)
    assert [run(*move).output[:24] for _ in range(2)] == ["Added 1 event and 0 keys", "Added 0 events and 0 key"]
    assert '"revoked":null' not in run("keys", "list", "--format=json", "--journal", postgres.uri).stdout.replace(
        " ", ""
    )
    original = open_existing(folders[-1])
    arrival = original.entry(1).received
    original.close()
    assert postgres.sql("SELECT sender, received FROM events WHERE position = 1") == [("spark", arrival)]

    for folder in folders if engine == "neo4j" else ():
        shutil.rmtree(folder)
    server = make_server(journal=postgres.uri, data_dir=folders[0])
    server.send(copy_to("e"))
    assert readers(server) == {"b", "c", "d", "e"}
    assert (server.status()["failedEvents"], metrics(server)["events_projected_total"]) == (1, 1)
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))

    assert "5 events" in run("backup", tmp_path / "backup", "--journal", postgres.uri).stdout
    restore = ["restore", tmp_path / "backup", "--journal", postgres.uri]
    assert "holds a journal already" in run(*restore).stderr
    exported = run("export-events", "--journal", postgres.uri).stdout
    postgres.clear()
    assert "Restored 5 events" in run(*restore).stdout
    assert run("export-events", "--journal", postgres.uri).stdout == exported
    assert "dashboard" in run("keys", "list", "--journal", postgres.uri).stdout
    assert_equals_a_clean_replay(*storage_of(server))


@pytest.mark.parametrize("engine", ["embedded", pytest.param("neo4j", marks=pytest.mark.slow)])
def test_a_folder_of_the_first_release_is_moved_and_its_graph_upgraded(postgres, make_server, neo4j_if_used, tmp_path):
    if neo4j_if_used:
        frozen_folders.load(neo4j_if_used, 1)
    folder = frozen_folders.unpack(tmp_path / "old")
    assert "Added 26 events and 1 key" in run("move-journal", folder, "--journal", postgres.uri).stdout
    server = make_server(journal=postgres.uri, data_dir=folder)
    assert server.service.catch_up(120)
    assert server.status() == {"pendingEvents": 0, "failedEvents": 1}
    assert ask.reached(server, "view.x") == {"alias.x", "a.y"}


def test_a_damaged_event_is_moved_by_name_and_heals_there(postgres, tmp_path):
    with closing(open_journal(tmp_path)) as journal:
        journal.append([wide_run(0), wide_run(1, sender="spark")])
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as database, database:
        database.execute("UPDATE events SET difference = x'00' WHERE position = 2")
    assert "event 2 cannot be read" in run("move-journal", tmp_path, "--journal", postgres.uri).stderr
    with closing(open_shared(postgres.uri)) as journal:
        assert journal.count_set_aside() == journal.append([wide_run(1)]) == 1
        assert [(it.sender, it.damage) for it in journal.entries()] == [("", ""), ("spark", "")]
