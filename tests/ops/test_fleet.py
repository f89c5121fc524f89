"""Three servers, one Neo4j."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from bench.soak.workload import HOT, marks_in_graph, some_events
from tests.ops.helpers import assert_equals_a_clean_replay, readiness, run
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import WEBHOOK, wait_until


def answers(server):
    return [marks_in_graph(server), *(ask.lineage(server, f"{name}.amount", "BOTH") for name in HOT)]


@pytest.mark.slow
def test_three_servers_make_the_graph_that_one_would(serve_process, neo4j_database, embedded_server):
    routed = neo4j_database.environment | {"GRAPH_LINEAGE_NEO4J": neo4j_database.uri.replace("bolt:", "neo4j:")}
    servers = [serve_process(env=routed) for _ in range(3)]
    folders = ["--data-dir", servers[0].data_dir, *(f"--other-data-dir={it.data_dir}" for it in servers[1:])]
    events = some_events(600)

    def send(number):
        """A run's three events go to three servers, which are being queried meanwhile."""
        if number % 20 == 0:
            assert "errors" not in servers[number % 3].answer("{ datasets { items { name } } }")
        return servers[number % 3].post(WEBHOOK, events[number]).status_code

    wait_until(lambda: not any(map(readiness, servers)), "the servers to be ready")
    with ThreadPoolExecutor(9) as producers:
        assert set(producers.map(send, range(len(events)))) == {201}
    embedded_server.send(events)
    for server in servers:
        server.settle()
    for server in servers:
        assert answers(server) == answers(embedded_server)
        assert server.status()["failedEvents"] == 0
    assert_equals_a_clean_replay(*folders, env=routed)
    assert "name the data folder of every server" in run("prune", "--before", "1d", *folders[:3], env=routed).stderr

    pruned = run("prune", "--before", ol.time(45), *folders, env=routed)
    assert pruned.stdout.startswith("Removed") and "Removed 0" not in pruned.stdout, pruned.output
    expected = answers(servers[0])
    assert expected[1:] == answers(embedded_server)[1:]

    neo4j_database.cypher("MATCH ()-[flow:FLOWS_TO]->() DELETE flow")
    assert "also held 2 other journals" in run("rebuild", *folders, env=routed).stdout
    wait_until(lambda: marks_in_graph(servers[1]) == expected[0], "every server to refill its part")
    for server in servers:
        server.settle()
    assert_equals_a_clean_replay(*folders, env=routed)

    retired = servers.pop()
    retired.stop()
    exported = run("export-events", "--with-arrivals", "--data-dir", retired.data_dir).stdout
    assert servers[0].cli("ingest", "-", input=exported).exit_code == 0
    advice = run("rebuild", *folders[:2], env=routed).stderr.rpartition(" add ")[2].split()
    assert len(advice) == 4
    assert run("rebuild", *folders[:2], *advice, env=routed).exit_code == 0
    wait_until(lambda: marks_in_graph(servers[1]) == expected[0], "the two that are left to hold everything")


@pytest.mark.slow
def test_a_shared_keys_file_counts_on_every_server_at_once(serve_process, tmp_path):
    env = {"GRAPH_LINEAGE_KEYS_FILE": str(tmp_path / "keys.json")}
    servers = [serve_process(env=env) for _ in range(2)]
    key = run("keys", "create", "--scope", "ingest", env=env).stdout.strip()

    def statuses():
        event = ol.write("load", "b", {"x": "a.x"})
        return [it.post(WEBHOOK, event, Authorization=f"Bearer {key}").status_code for it in servers]

    assert statuses() == [201, 201]
    assert run("keys", "revoke", key, env=env).exit_code == 0
    assert statuses() == [401, 401]
