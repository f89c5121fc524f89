"""The worker processes of a server on Neo4j: one writes the graph, and others answer large queries."""

import asyncio
import math
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import closing
from functools import partial

import psutil
import pytest

from graph_lineage.api.app import create_app
from graph_lineage.api.dispatch import Large
from graph_lineage.api.graphql.context import Ticket
from graph_lineage.api.graphql.inputs import FieldRef
from graph_lineage.api.graphql.requests import answer_request
from graph_lineage.api.http import error_response
from graph_lineage.graph.timed_reads import LIGHT_IDS
from graph_lineage.ingest.unreadable import envelope
from graph_lineage.journal.opening import open_existing
from graph_lineage.model.errors import LineageError, Unavailable
from graph_lineage.server.service import Service
from graph_lineage.settings import Settings
from graph_lineage.workers.on_demand import OnDemand
from graph_lineage.workers.process import WorkerProcess
from tests.ops.helpers import assert_equals_a_clean_replay, log_of, metrics, workers
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import PATIENCE, has_ended, wait_until

READERS = [f"t{number}" for number in range(LIGHT_IDS + 300)]
IMPACT = 'datasetLineage(dataset: {namespace: "db", name: "hub"}, direction: FORWARD) { nodes { dataset { name } } }'


def impact(server, beside=""):
    answer = server.query(f"{{ {IMPACT} {beside} }}")
    return {node["dataset"]["name"] for node in answer["datasetLineage"]["nodes"]} - {"hub"}


def test_the_writer_is_replaced_when_it_dies_and_dies_with_the_server(serve_process, neo4j_database):
    server = serve_process(env=neo4j_database.environment)
    server.send(ol.write("load", "b", {"x": "a.x"}, at=1))
    assert ask.reached(server, "b.x") == {"a.x"}
    [first] = workers(server, "projection")
    assert neo4j_database.password not in " ".join(first.cmdline())
    first.kill()
    server.send(ol.write("load", "b", {"x": "a.y"}, at=2))
    assert ask.reached(server, "b.x") == {"a.y"}
    assert [line["status"] for line in log_of(server) if "status" in line] == [-9]
    [second] = workers(server, "projection")
    server.kill()
    wait_until(lambda: has_ended(second), "the writer to end")
    assert_equals_a_clean_replay("--data-dir", server.data_dir, env=neo4j_database.environment)


def test_the_writer_logs_in_the_servers_format_and_retries_for_it(serve_process, neo4j_database):
    server = serve_process("--instance", "blue", env=neo4j_database.environment)
    server.stop()
    with closing(open_existing(server.data_dir)) as journal:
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
    assert not workers(server, "query")
    assert impact(server) == set(READERS)
    [first] = workers(server, "query")
    resident = {name for name, value in metrics(server).items() if name.endswith("_resident_memory_bytes") and value}
    assert resident == {f"{who}process_resident_memory_bytes" for who in ("", "writer_", "queries1_")}

    server.send(ol.run_event("late", inputs=["hub"], outputs=["late"]))
    assert impact(server) == {*READERS, "late"}
    first.kill()
    wait_until(lambda: has_ended(first), "it to end")
    assert impact(server) == {*READERS, "late"}
    [second] = workers(server, "query")
    assert impact(server, beside="status { engine }") == {*READERS, "late"}
    assert server.stop() == 0
    assert has_ended(second)


def test_summaries_have_one_worker_and_those_who_wait_for_it_hold_up_no_other_query(serve_process, neo4j_database):
    def datasets(alias):
        return server.query(f"{{ {alias}: lineageCoverage {{ datasets }} }}")[alias][0]["datasets"]

    server = serve_process(env=neo4j_database.environment)
    server.send([ol.define(name) for name in READERS])
    assert server.query("{ gaps { totalCount } }") == {"gaps": {"totalCount": 0}}
    [process] = workers(server, "summary")
    server.send(ol.define("late"))
    with ThreadPoolExecutor(12) as threads:
        process.suspend()
        try:
            waiting = [threads.submit(datasets, f"q{it}") for it in range(12)]
            assert not wait(waiting, 0.3).done
            assert ask.dataset(server, "late", "name") == {"name": "late"}
        finally:
            process.resume()
    assert {each.result() for each in waiting} == {len(READERS) + 1}
    assert (workers(server, "summary"), workers(server, "query")) == ([process], [])


@pytest.mark.slow
def test_a_large_query_waits_for_no_other(serve_process, neo4j_database):
    server = serve_process(env=neo4j_database.environment)
    server.send(ol.run_event("fan_out", inputs=["hub"], outputs=READERS))
    impact(server)
    stalled, asked = [], []
    with ThreadPoolExecutor() as threads:
        try:
            # Beside one stalled worker a second starts, and beside two the server answers.
            for running in (1, 2):
                stalled = workers(server, "query")
                assert len(stalled) == running
                for process in stalled:
                    process.suspend()
                # Equal queries would share one answer.
                fresh = [threads.submit(impact, server, f"q{running}{it}: __typename") for it in range(2)]
                assert next(as_completed(fresh, PATIENCE)).result() == set(READERS)
                asked += fresh
        finally:
            for process in stalled:
                process.resume()
    assert [each.result() for each in asked] == [set(READERS)] * 4


@pytest.mark.slow
def test_large_exports_and_rest_answers_come_from_a_worker_unchanged(serve_process, neo4j_database, start_server):
    server = serve_process(env=neo4j_database.environment)
    server.send(ol.run_event("fan_out", inputs=["hub"], outputs=READERS))
    single_process = start_server(**neo4j_database.settings)
    for path in (
        "/api/v1/export/impact?namespace=db&dataset=hub&format=json",
        "/api/v1/lineage?nodeId=dataset:db:hub",
        "/v3/namespaces/db/datasets/hub/lineage?start=0&end=4000000000",
    ):
        answer = server.http.get(path)
        assert (answer.status_code, answer.json()) == (200, single_process.http.get(path).json()), path
        assert READERS[-1] in answer.text
        [process] = workers(server, "query")
        process.kill()
        wait_until(partial(has_ended, process), "it to end")


@pytest.mark.slow
def test_an_abandoned_export_gives_its_worker_back(neo4j_database, tmp_path):
    with Service(Settings(data_dir=tmp_path, **neo4j_database.settings), multiprocess=True) as service:
        service.ingest([ol.run_event("fan_out", inputs=["hub"], outputs=READERS)])
        service.catch_up(None)
        scope = {"type": "http", "method": "GET", "path": "/api/v1/export/impact", "headers": []}
        scope["query_string"] = b"namespace=db&dataset=hub"

        async def receive():
            await asyncio.Future()

        async def hang_up(message):
            if message.get("body"):
                raise ConnectionResetError

        with pytest.raises(ConnectionResetError) as still_referenced:
            asyncio.run(create_app(service)(scope, receive, hang_up))
        assert [worker.running for worker in service.query_workers] == [False, True]
        with service.query_workers[1].borrowed(None) as process:
            assert process, still_referenced


def test_a_worker_on_demand_answers_and_is_ended_when_it_stalls_and_when_it_idles(neo4j_database):
    process, settings = WorkerProcess("graph_lineage.api.query_worker", "answers"), Settings(**neo4j_database.settings)
    question = Large(partial(answer_request, b'{"query": "{ __typename }"}'), {}, Ticket(math.inf, stale=False))
    with closing(OnDemand(process, settings)) as worker:
        with worker.borrowed(PATIENCE) as borrowed:
            assert borrowed.call("answer", question) == (200, b'{"data":{"__typename":"Query"}}')
        psutil.Process(process.pid).suspend()
        with pytest.raises(Unavailable, match="the process that answers has ended"), worker.borrowed(0.05) as borrowed:
            borrowed.call("answer", question)
    with closing(OnDemand(process, settings, idle_seconds=0.1)) as worker:
        with worker.borrowed(None):
            assert process.running
        wait_until(lambda: not process.running, "the idle worker to end")
    with worker.borrowed(PATIENCE) as borrowed:
        assert borrowed is None


def test_a_workers_refusal_keeps_its_code(neo4j_database, tmp_path):
    settings = Settings(data_dir=tmp_path, **neo4j_database.settings)
    with Service(settings, multiprocess=True) as service, service.query_workers[0].borrowed(None) as process:
        missing = FieldRef(namespace="db", dataset="missing", field="x")
        with pytest.raises(LineageError, match="missing") as refusal:
            process.call("answer", Large(missing.require, {}, Ticket(0, stale=False), no_timeout=True))
        assert error_response(refusal.value).status_code == 404
