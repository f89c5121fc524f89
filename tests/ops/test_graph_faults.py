"""Neo4j killed, absent, wiped or put back to an older state, under a server that keeps running."""

import shutil

import pytest

from bench.soak.workload import mark_of, marks_in_graph, some_events
from graph_lineage.cli.demo_setup import demo_service
from graph_lineage.local_neo4j import free_port
from graph_lineage.model.errors import LineageError
from graph_lineage.settings import Settings
from tests.ops.helpers import assert_equals_a_clean_replay, metrics, readiness, storage_of
from tests.support import engines
from tests.support.servers import WEBHOOK, wait_until

EVENTS = some_events(120)
MARKS = set(filter(None, map(mark_of, EVENTS)))


def send_without_waiting(server, events):
    assert server.post(f"{WEBHOOK}/batch", events).json()["summary"]["successful"] == len(events)


def await_all_events(server):
    def complete():
        answer = server.answer("{ runs(first: 1) { next } }")
        return "errors" not in answer and not readiness(server) and marks_in_graph(server) == MARKS

    wait_until(complete, "the graph to be refilled")
    server.settle()
    assert_equals_a_clean_replay(*storage_of(server))


@pytest.mark.slow
def test_neo4j_killed_and_brought_back_from_an_older_backup(neo4j_process, start_server, tmp_path):
    neo4j, backup = neo4j_process, tmp_path / "backup"
    with engines.connected(neo4j.uri, neo4j.user, neo4j.password) as database:
        database.clear()
    server = start_server(**database.settings)
    server.send(EVENTS[:40])
    # A copy of a quiet store is what a snapshot of its disk would hold.
    shutil.copytree(neo4j.data_dir / "data", backup)
    server.send(EVENTS[40:80])
    try:
        neo4j.kill()
        send_without_waiting(server, EVENTS[80:])
        wait_until(lambda: "cannot be reached" in (readiness(server) or ""), "the server to notice")
        assert readiness(server, "ingest") is None
        assert server.status() == {"pendingEvents": 40, "failedEvents": 0}
        assert server.query("{ status { problem } }")["status"]["problem"] == f"Neo4j at {neo4j.uri} cannot be reached"
        [error] = server.errors("{ jobs { items { name } } }")
        assert (error["extensions"]["code"], "cannot be reached" in error["message"]) == ("UNAVAILABLE", True)
        shutil.rmtree(neo4j.data_dir / "data")
        shutil.copytree(backup, neo4j.data_dir / "data")
    finally:
        neo4j.start()
    await_all_events(server)


def test_a_wiped_graph_is_noticed_and_refilled(neo4j_database, start_server, caplog):
    server = start_server(**neo4j_database.settings)
    server.send(EVENTS)
    neo4j_database.clear()
    await_all_events(server)
    assert "is being refilled" in caplog.text


def test_a_server_that_starts_without_neo4j_accepts_up_to_its_backlog_limit(neo4j_database, start_server):
    first = start_server(**neo4j_database.settings)
    first.send(EVENTS[:100])
    first.stop()
    folder = first.settings.data_dir
    server = start_server(data_dir=folder, neo4j=f"bolt://127.0.0.1:{free_port()}", max_backlog=20)
    wait_until(lambda: "cannot be reached" in readiness(server), "the server to notice")
    assert server.http.get("/healthz").status_code == 200
    assert [server.post(WEBHOOK, event).status_code for event in EVENTS[100:]] == [201] * 20

    refused = server.post(WEBHOOK, some_events(121)[-1])
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert "limit of 20 events" in readiness(server, "ingest")
    seen = metrics(server)
    assert (seen["backlog_events"], seen["accepting"], seen["graph_ready"]) == (20, 0, 0)
    assert seen["backlog_age_seconds"] > 0
    server.stop()
    await_all_events(start_server(data_dir=folder, max_backlog=20, **neo4j_database.settings))


def test_a_wrong_password_is_named(neo4j_database, start_server):
    # An unknown user, as failures lock a real one out for a while.
    server = start_server(**neo4j_database.settings | {"neo4j_user": "nobody"})
    wait_until(lambda: "refused the login" in readiness(server), "the reason")


def test_the_demo_and_real_data_never_share_a_neo4j(neo4j_database, start_server, monkeypatch):
    monkeypatch.setattr("graph_lineage.cli.demo_setup.demo_events", lambda _: some_events(9, seed=2))
    settings = Settings(**neo4j_database.settings)
    with demo_service(settings), demo_service(settings):  # the second finds what a killed demo would leave
        server = start_server(**neo4j_database.settings)
        wait_until(lambda: "holds the demo" in readiness(server), "the server to notice")
        server.stop()
    server = start_server(**neo4j_database.settings)
    server.send(EVENTS)
    with pytest.raises(LineageError, match="already holds lineage"), demo_service(settings):
        pass
    await_all_events(server)
