"""Neo4j or a writer frozen with SIGSTOP, under real servers. Times are only held against the two minutes of a hang."""

import base64
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psutil
import pytest

from graph_lineage.graph import meta
from graph_lineage.graph.maintenance import write_locked
from graph_lineage.graph.neo4j_engine import Neo4jEngine
from graph_lineage.local_neo4j import LocalNeo4j
from graph_lineage.model.errors import TimedOut, Unavailable
from graph_lineage.server.service import Service
from graph_lineage.settings import Settings
from tests.ops.helpers import assert_equals_a_clean_replay, readiness, workers
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import WEBHOOK, wait_until

JOBS = "{ jobs { items { name } } }"
NO_HANG = 25
HOLDER = """
import sys
from graph_lineage.graph.maintenance import write_locked
from graph_lineage.graph.neo4j_engine import Neo4jEngine

with write_locked(Neo4jEngine(*sys.argv[1:], None)) as run:
    run("write/checkpoint", journal="holder", token="holder", position=1, digest="")
    run("read/meta")
    print("locked", flush=True)
    input()
"""


@contextmanager
def frozen(pid):
    process = psutil.Process(pid)
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def engine_of(database, uri=None, **options):
    return closing(Neo4jEngine(uri or database.uri, database.user, database.password, None, **options))


def code_of(answer):
    return answer["errors"][0]["extensions"]["code"]


def test_nothing_hangs_on_a_frozen_neo4j(serve_process, neo4j_process, neo4j_database):
    if neo4j_database.uri != neo4j_process.uri:
        pytest.skip("freezes only a Neo4j that the tests started")
    env = neo4j_database.environment | {"GRAPH_LINEAGE_QUERY_TIMEOUT": "3", "GRAPH_LINEAGE_DRAIN_SECONDS": "0"}
    with ThreadPoolExecutor(40) as threads:
        server, stopped = serve_process(env=env), serve_process(env=env)
        server.send(ol.write("load", "b", {"x": "a.x"}))
        # So that there are open connections, on which the driver would wait.
        list(threads.map(server.answer, [JOBS] * 16))
        paths = ["/api/v1/jobs", "/v3/namespaces/db/datasets/b/lineage/fields", "/api/v1/export/matrix?namespace=db"]
        with frozen(neo4j_process.pid):
            began = time.monotonic()
            rest = [threads.submit(server.http.get, path) for path in reversed(paths)]
            queries = [threads.submit(server.answer, JOBS) for _ in range(24)]
            assert server.post(WEBHOOK, ol.write("later", "c", {"x": "b.x"})).status_code == 201
            queries.append(threads.submit(server.answer, JOBS))
            assert server.status()["pendingEvents"] == 1
            assert not queries[-1].done()
            assert stopped.stop() == 0
            assert {code_of(it.result()) for it in queries} <= {"TIMEOUT", "UNAVAILABLE"}
            assert {it.result().status_code for it in rest} <= {503, 504}
            wait_until(lambda: "Neo4j" in (readiness(server, "queries") or ""), "the server to notice")
            assert readiness(server, "ingest") is None
            assert time.monotonic() - began < NO_HANG
    server.settle()
    both = {"data": {"jobs": {"items": [{"name": "later"}, {"name": "load"}]}}}
    wait_until(lambda: not readiness(server) and server.answer(JOBS) == both, "the server to recover")
    assert server.status()["failedEvents"] == 0
    assert "Traceback" not in server.output + stopped.output


def test_a_slow_writer_keeps_the_lock_and_a_frozen_one_loses_it(start_server, neo4j_database):
    server = start_server(lock_timeout=2, **neo4j_database.settings)
    server.send(ol.write("load", "b", {"x": "a.x"}))
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLDER, *neo4j_database[:3]], text=True, **pipes) as holder:
        assert holder.stdout.readline() == "locked\n"
        assert server.post(WEBHOOK, ol.write("later", "c", {"x": "b.x"})).status_code == 201
        assert not server.service.catch_up(3.5)
        with frozen(holder.pid):
            assert server.service.catch_up(NO_HANG)
        assert "Unavailable" in holder.communicate("commit\n")[1]
    assert neo4j_database.cypher("MATCH (it:LineageCheckpoint {lineageId: 'holder'}) RETURN it") == []
    assert ask.reached(server, "c.x") == {"a.x", "b.x"}


@pytest.mark.slow
def test_a_frozen_server_is_passed_by_another_and_loses_no_event(serve_process, neo4j_database):
    env = neo4j_database.environment | {"GRAPH_LINEAGE_LOCK_TIMEOUT": "2"}
    first, second = serve_process(env=env), serve_process(env=env)
    first.send(ol.write("load", "b", {"x": "a.x"}))
    [writer] = workers(first, "projection")
    waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
    try:
        # The writer is frozen while it waits for the lock, and so gets it while frozen.
        with engine_of(neo4j_database) as engine, write_locked(engine):
            first.post(WEBHOOK, ol.write("thawed", "c", {"x": "b.x"}))
            wait_until(lambda: neo4j_database.cypher(waiting), "the writer to ask for the lock")
            writer.suspend()
        second.send(ol.write("passing", "d", {"x": "c.x"}))
        assert first.status()["pendingEvents"] == 1
    finally:
        writer.resume()
    first.settle()
    assert ask.reached(second, "d.x") == {"a.x", "b.x", "c.x"}
    assert first.status()["failedEvents"] == 0
    assert_equals_a_clean_replay("--data-dir", first.data_dir, "--other-data-dir", second.data_dir, env=env)


def test_reads_carry_the_bookmark_of_the_writers_process(neo4j_database, tmp_path):
    routed = neo4j_database.settings | {"neo4j": neo4j_database.uri.replace("bolt:", "neo4j:")}
    with Service(Settings(data_dir=tmp_path, **routed), multiprocess=True) as service:
        service.catch_up(None)
        before = service.engine.bookmarks()
        service.ingest([ol.write("load", "b", {"x": "a.x"})])
        service.catch_up(None)
        after = service.engine.bookmarks()
    with neo4j_database.driver.session() as session:
        session.run("RETURN 1").consume()
        [latest] = session.last_bookmarks().raw_values
    assert latest in after and latest not in before


def test_a_read_waits_for_a_commit_that_its_server_has_not_applied(neo4j_database):
    """As a new leader would. A single Neo4j is given the bookmark of its next commit."""
    with engine_of(neo4j_database, neo4j_database.uri.replace("bolt:", "neo4j:")) as engine:
        meta.prepare(engine)
        while True:
            neo4j_database.cypher("CREATE (:Tick)")
            engine.read("read/meta", {})
            [latest] = engine.bookmarks()
            packed = bytearray(base64.b64decode(latest.removeprefix("FB:")))
            if packed[-2] not in (0x7F, 0xFF):  # The transaction's number ends here, and must not carry.
                break
        packed[-2] += 1
        engine.adopt({"FB:" + base64.b64encode(packed).decode()})
        with pytest.raises(TimedOut):
            engine.read("read/meta", {}, 0.3)
        neo4j_database.cypher("CREATE (:Tick)")
        assert engine.read("read/meta", {}, NO_HANG)

        engine.adopt({"FB:of a database that is gone"})
        with pytest.raises(Unavailable, match="lacks writes"):
            engine.read("read/meta", {})
        assert engine.read("read/meta", {})


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_a_read_only_neo4j_keeps_events_waiting(serve_process, neo4j_process, tmp_path):
    """First one that is empty, then one that has a graph to answer from."""

    def neo4j(*settings):
        return LocalNeo4j(tmp_path / "neo4j", port, page_cache="64m", settings=settings)

    def await_read_only(pending):
        wait_until(lambda: "is read-only" in (readiness(server, "queries") or ""), "the reason")
        assert (readiness(server, "ingest"), server.status()) == (None, {"pendingEvents": pending, "failedEvents": 0})

    port, read_only = None, "server.databases.default_to_read_only=true"
    with neo4j() as created:
        port, env = created.port, {"GRAPH_LINEAGE_NEO4J": created.uri, "GRAPH_LINEAGE_NEO4J_PASSWORD": created.password}
    with neo4j(read_only):
        server = serve_process(env=env)
        assert server.post(WEBHOOK, ol.write("load", "b", {"x": "a.x"})).status_code == 201
        await_read_only(pending=1)
    with neo4j():
        server.settle()
    server.stop()
    with neo4j(read_only):
        server.start()
        assert server.post(WEBHOOK, ol.write("later", "c", {"x": "b.x"})).status_code == 201
        await_read_only(pending=1)
        assert server.answer(JOBS) == {"data": {"jobs": {"items": [{"name": "load"}]}}, "extensions": {"stale": True}}
    with neo4j():
        server.settle()
        assert ask.reached(server, "c.x") == {"a.x", "b.x"}
    assert "Traceback" not in server.output
