"""The server itself killed, stopped, or short of disk space. Each is a real process in front of a real Neo4j."""

import json
import random
import socket
import subprocess
import sys
import time

import psutil
import pytest

from bench.soak.producers import Producers
from bench.soak.workload import mark_of, marks_in_graph, some_events
from tests.ops.helpers import assert_equals_a_clean_replay, log_of, metrics, readiness, run
from tests.support import events as ol
from tests.support.servers import WEBHOOK, wait_until


@pytest.mark.parametrize("engine", ["neo4j", pytest.param("embedded", marks=pytest.mark.slow)])
def test_kills_under_load_lose_no_acknowledged_event(serve_process, engine_settings):
    env = {f"GRAPH_LINEAGE_{name.upper()}": value for name, value in engine_settings.items()}
    server, chance = serve_process("--drain-seconds", 0, env=env), random.Random(1)
    with Producers([server.url]) as producers:
        for _ in range(3):
            enough = len(producers.acknowledged) + 50
            wait_until(lambda: len(producers.acknowledged) >= enough, "more events")  # noqa: B023
            time.sleep(chance.uniform(0, 0.3))
            server.kill()
            server.start()
    server.settle()
    assert set(producers.outcomes) == {201, "cut"}
    assert not producers.lost(server)
    server.stop()
    assert_equals_a_clean_replay("--data-dir", server.data_dir, env=env)


def test_sigterm_refuses_new_events_and_finishes_those_in_flight(serve_process, neo4j_database):
    server = serve_process("--drain-seconds", 0, "--instance", "blue", env=neo4j_database.environment)
    wait_until(lambda: not readiness(server), "the server to be ready")
    body = json.dumps(ol.write("slow", "b", {"x": "a.x"})).encode()
    head = f"POST {WEBHOOK} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as slow:
        slow.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode())
        assert b" 100 " in slow.recv(1000)
        server.process.terminate()
        wait_until(lambda: readiness(server, "ingest") == "the server is stopping", "the drain")
        refused = server.post(WEBHOOK, ol.write("late", "c", {"x": "a.x"}))
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert metrics(server)["events_refused_total unavailable"] == 1
        slow.sendall(body)
        assert b" 201 " in slow.recv(1000)
    assert server.process.wait(120) == 0
    server.start()
    assert server.query("{ jobs { items { name } } }")["jobs"]["items"] == [{"name": "slow"}]
    assert [(it["instance"], it["message"]) for it in log_of(server)[:2]] == [("blue", "serving"), ("blue", "stopping")]


@pytest.mark.skipif(sys.platform != "linux", reason="changes the limits of a running process")
def test_a_journal_that_cannot_grow_gives_503_and_stays_sound(serve_process, neo4j_database):
    server = serve_process(env=neo4j_database.environment)
    process, events = psutil.Process(server.process.pid), some_events(200)
    unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (400_000, unlimited[1]))
    answers = [server.post(WEBHOOK, event) for event in events[:100]]
    assert {(it.status_code, it.headers.get("Retry-After")) for it in answers} == {(201, None), (503, "1")}
    assert "the journal cannot be written" in answers[-1].json()["error"]
    assert "the journal cannot be written" in readiness(server, "ingest")

    process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    server.send(events[100:])
    assert readiness(server) is None
    kept = [event for event, answer in zip(events, answers, strict=False) if answer.is_success] + events[100:]
    assert marks_in_graph(server) == set(filter(None, map(mark_of, kept)))
    assert_equals_a_clean_replay("--data-dir", server.data_dir, env=neo4j_database.environment)


def test_a_disk_below_its_reserve_gives_503(start_server):
    server = start_server(min_free_bytes=2**60)
    refused = server.post(WEBHOOK, ol.write("load", "b", {"x": "a.x"}))
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert "--min-free-bytes" in refused.json()["error"]
    wait_until(lambda: readiness(server, "queries") is None, "the graph's first answer")
    assert server.query("{ status { problem } }")["status"]["problem"] == readiness(server) == refused.json()["error"]


def test_a_second_server_on_one_data_folder_is_refused_by_name(embedded_server):
    folder = embedded_server.settings.data_dir
    command = [sys.executable, "-m", "graph_lineage", "serve", "--port", "0", "--data-dir", folder]
    second = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (second.returncode, second.stderr) == (
        1,
        f"Error: another graph-lineage is using the data folder {folder}\n",
    )
    for name in ["rebuild", "verify"]:
        assert "stop it first" in run(name, "--data-dir", folder).stderr
    embedded_server.send(ol.write("load", "b", {"x": "a.x"}))
