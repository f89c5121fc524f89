"""Queries while the graph is behind."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice

from graph_lineage.client import Client
from graph_lineage.model.names import DatasetName
from graph_lineage.services.lineage.lookup import require_dataset
from tests.ops.helpers import metrics, readiness, workers
from tests.support import events as ol
from tests.support.servers import WEBHOOK

JOBS = {"query": "{ jobs { items { name } } }"}
BEHIND = "the graph is behind"


def test_waiting_queries_hold_no_thread_and_their_number_is_bounded(serve_process, neo4j_database):
    server = serve_process(env=neo4j_database.environment | {"GRAPH_LINEAGE_MAX_QUEUED_QUERIES": "32"})
    server.send(ol.write("first", "b", {"x": "a.x"}))
    [writer] = workers(server, "projection")
    with ThreadPoolExecutor(36) as threads:
        writer.suspend()
        try:
            server.post(WEBHOOK, ol.write("second", "c", {"x": "a.x"}))
            asked = [threads.submit(server.post, "/graphql", JOBS) for _ in range(36)]
            refused = [it.result() for it in islice(as_completed(asked, 60), 4)]
            for answer in [*refused, server.http.get("/api/v1/jobs")]:
                assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
                assert "--max-queued-queries" in answer.text
            named = "query S { ...Own __typename } fragment Own on Query { it: status { pendingEvents } }"
            assert server.query(named)["it"] == {"pendingEvents": 1}
            assert server.query("{ __schema { queryType { name } } }")
            assert (readiness(server, "ingest"), metrics(server)["backlog_events"]) == (None, 1)
            assert sum(it.done() for it in asked) == 4
        finally:
            writer.resume()
    answers = [it.result().json() for it in asked if it.result().is_success]
    assert [len(it["data"]["jobs"]["items"]) for it in answers] == [2] * 32


def test_time_in_the_queue_counts(start_server):
    server, release = start_server(query_timeout=0.1), threading.Event()
    server.service.catch_up(None)
    server.service.session_now = lambda *_, **__: release.wait() and 1 / 0  # Eight queries that do not end.
    with ThreadPoolExecutor(9) as threads:
        try:
            first = next(as_completed([threads.submit(server.post, "/graphql", JOBS) for _ in range(9)], 60))
        finally:
            release.set()
    [error] = first.result().json()["errors"]
    assert (error["extensions"]["code"], "waited behind others" in error["message"]) == ("TIMEOUT", True)


def test_what_is_not_found_says_whether_the_graph_is_behind(start_server):
    server = start_server(read_wait=0)
    server.send(ol.write("load", "b", {"x": "a.x"}))
    trace = '{ fieldLineage(field: {namespace: "db", dataset: "%s", field: "y"}) { truncated } }'
    paths = ["/api/v1/namespaces/db/datasets/new", "/api/v1/export/impact?namespace=db&dataset=new"]

    def messages():
        errors = [server.errors(trace % name)[0] for name in ("new", "b")]
        answers = [server.http.get(path) for path in paths]
        commands = [server.cli(*words.split()) for words in ("lineage new y", "grants new --namespace db")]
        assert {it["extensions"]["code"] for it in errors} == {"NOT_FOUND"}
        assert ({it.status_code for it in answers}, {it.exit_code for it in commands}) == ({404}, {1})
        return [*(it["message"] for it in errors), *(it.text for it in answers), *(it.stderr for it in commands)]

    assert [it.count(BEHIND) for it in messages()] == [0] * 6
    server.service.projector.stop()
    server.service.ingest([ol.write("late", "new", {"y": "a.x"})])
    assert [it.count(BEHIND) for it in messages()] == [1] * 6


def test_a_dataset_that_arrives_during_its_lookup_is_found_and_not_suggested(start_server):
    server = start_server()
    session, name = server.service.session(), DatasetName("db", "new")
    assert session.dataset(name) is None
    server.send(ol.define("new"))
    assert require_dataset(session, name).name == name

    class Overtaken(Client):
        def graphql(self, *request):
            answer = super().graphql(*request)
            server.send(ol.define("newer"))
            return answer

    with Overtaken(server.url) as client:
        assert client.find_dataset("newer") == DatasetName("db", "newer")
