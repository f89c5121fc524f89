"""The child processes of a server on Neo4j: one writes the graph, and one answers large queries."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress

import psutil
import pytest

from graph_lineage.children.calling import Child
from graph_lineage.children.on_demand import OnDemand
from graph_lineage.graph.timed_reads import LIGHT_IDS
from graph_lineage.ingest.unreadable import envelope
from graph_lineage.journal.store import Journal
from graph_lineage.model.errors import Unavailable
from graph_lineage.settings import Settings
from tests.ops.helpers import assert_equals_a_clean_replay, log_of
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import PATIENCE, wait_until

READERS = [f"t{number}" for number in range(LIGHT_IDS + 300)]
IMPACT = 'datasetLineage(dataset: {namespace: "db", name: "hub"}, direction: FORWARD) { nodes { dataset { name } } }'


def children(server, worker):
    running = (child for child in psutil.Process(server.process.pid).children() if not has_ended(child))
    return [child for child in running if f"graph_lineage.workers.{worker}" in child.cmdline()]


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        # Its main thread shows as dead before the others are, and until then its parent sees it running.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    return True


def impact(server, beside=""):
    answer = server.query(f"{{ {IMPACT} {beside} }}")
    return {node["dataset"]["name"] for node in answer["datasetLineage"]["nodes"]} - {"hub"}


def test_the_writer_is_replaced_when_it_dies_and_dies_with_the_server(serve_process, neo4j_database):
    server = serve_process(env=neo4j_database.environment)
    server.send(ol.write("load", "b", {"x": "a.x"}, at=1))
    assert ask.reached(server, "b.x") == {"a.x"}
    [first] = children(server, "projection")
    assert neo4j_database.password not in " ".join(first.cmdline())
    first.kill()
    server.send(ol.write("load", "b", {"x": "a.y"}, at=2))
    assert ask.reached(server, "b.x") == {"a.y"}
    assert [line["status"] for line in log_of(server) if "status" in line] == [-9]
    [second] = children(server, "projection")
    server.kill()
    wait_until(lambda: has_ended(second), "the writer to end")
    assert_equals_a_clean_replay("--data-dir", server.data_dir, env=neo4j_database.environment)


def test_the_writer_logs_in_the_servers_format_and_retries_for_it(serve_process, neo4j_database):
    server = serve_process("--instance", "blue", env=neo4j_database.environment)
    server.stop()
    with closing(Journal(server.data_dir)) as journal:
        journal.append([envelope(b"{", "a queue")])
    server.start()
    server.settle()
    [logged] = [line for line in log_of(server) if "set aside" in line["message"]][-1:]
    assert (logged["instance"], logged["level"]) == ("blue", "error")
    retried = server.post("/api/v1/admin/set-aside/1/retry", {}).json()
    assert not retried["projected"] and retried["reason"].startswith("a queue: invalid JSON")


def test_a_large_query_moves_to_a_process_that_sees_every_write(serve_process, neo4j_database):
    server = serve_process(env=neo4j_database.environment)
    server.send(ol.run_event("fan_out", inputs=["hub"], outputs=READERS))
    assert ask.dataset(server, "hub", "name") == {"name": "hub"}
    assert not children(server, "queries")
    assert impact(server) == set(READERS)
    [first] = children(server, "queries")

    server.send(ol.run_event("late", inputs=["hub"], outputs=["late"]))
    assert impact(server) == {*READERS, "late"}
    first.kill()
    wait_until(lambda: has_ended(first), "it to end")
    assert impact(server) == {*READERS, "late"}
    [second] = children(server, "queries")
    assert impact(server, beside="status { engine }") == {*READERS, "late"}
    assert server.stop() == 0
    assert has_ended(second)


def test_a_large_query_does_not_wait_for_another(serve_process, neo4j_database):
    server = serve_process(env=neo4j_database.environment)
    server.send(ol.run_event("fan_out", inputs=["hub"], outputs=READERS))
    impact(server)
    [child] = children(server, "queries")
    child.suspend()
    with ThreadPoolExecutor() as threads:
        both = [threads.submit(impact, server) for _ in range(2)]
        try:
            assert next(as_completed(both, PATIENCE)).result() == set(READERS)
        finally:
            child.resume()
    assert [each.result() for each in both] == [set(READERS)] * 2


def test_a_child_on_demand_is_ended_when_it_stalls_and_when_it_idles(neo4j_database):
    child = Child("graph_lineage.workers.queries", "answers")
    question = ("answer", b'{"query": "{ __typename }"}', {}, 1, False)
    with closing(OnDemand(child, Settings(**neo4j_database.settings), idle_seconds=0.1)) as spare:
        with pytest.raises(Unavailable, match="the process that answers has ended"):
            spare.call_if_free(*question, longest=0.05)
        assert spare.call_if_free(*question, longest=PATIENCE) == (200, b'{"data":{"__typename":"Query"}}')
        wait_until(lambda: not child.running, "the idle child to end")
    assert spare.call_if_free(*question, longest=PATIENCE) is None
