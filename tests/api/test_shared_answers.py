"""Equal queries share an answer only where it is new enough, or the client has said that an old one will do."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from graph_lineage.api import query_queue, response_cache
from graph_lineage.model.errors import TimedOut
from tests.support import events as ol
from tests.support.servers import wait_until

COUNT = {"query": "{ jobs { totalCount } }"}


class Gate:
    """Holds each query once it has begun, and counts them."""

    def __init__(self, server, monkeypatch):
        self.opened, self.answered, self.arrived = threading.Event(), [], []
        service, shared = server.service, query_queue.QueryQueue._shared
        session_now = service.session_now

        def held(*given, **named):
            session = session_now(*given, **named)
            self.answered.append(session)
            assert self.opened.wait(60)
            return session

        def counted(*given):
            self.arrived.append(given)
            return shared(*given)

        monkeypatch.setattr(service, "session_now", held)
        monkeypatch.setattr(query_queue.QueryQueue, "_shared", counted)


def count(server, **headers):
    answer = server.post("/graphql", COUNT, **headers).json()
    return answer["data"]["jobs"]["totalCount"], answer.get("extensions", {}).get("stale", False)


@pytest.fixture
def server(start_server):
    server = start_server(query_timeout=120)
    server.send(ol.run_event("first"))
    return server


def test_equal_queries_cost_one_and_those_after_an_event_one_more(server, monkeypatch):
    gate = Gate(server, monkeypatch)
    with ThreadPoolExecutor(20) as threads:
        try:
            early = [threads.submit(count, server) for _ in range(10)]
            wait_until(lambda: len(gate.arrived) == 10 and gate.answered, "the first queries")
            server.send(ol.run_event("second"))
            late = [threads.submit(count, server) for _ in range(10)]
            wait_until(lambda: len(gate.arrived) == 20, "the later queries")
        finally:
            gate.opened.set()
    assert len({it.result() for it in early}) == 1
    assert {it.result() for it in late} == {(2, False)}
    assert len(gate.answered) == 2


def test_a_slow_answer_is_kept_for_those_who_allow_it_and_renewed_behind_it(server, monkeypatch):
    monkeypatch.setattr(response_cache, "SLOW_SECONDS", 0)
    monkeypatch.setattr(response_cache, "_COOLDOWN", 0)
    monkeypatch.setattr(response_cache, "_LEAST_COOLDOWN_SECONDS", 0)
    allowing = {"Cache-Control": "no-transform, max-stale=600"}
    assert count(server, **allowing) == (1, False)
    server.send(ol.run_event("second"))
    assert count(server) == (2, False)
    assert count(server, **allowing) == (1, True)
    wait_until(lambda: count(server, **allowing) == (2, True), "the refresh")
    server.send(ol.run_event("third"))
    assert count(server, **{"Cache-Control": "max-stale=0"}) == (3, False)


def test_a_quick_answer_is_reused_only_while_it_rests(server, monkeypatch):
    monkeypatch.setattr(response_cache, "SLOW_SECONDS", 60)
    monkeypatch.setattr(response_cache, "_COOLDOWN", 0)
    for rest, first, expected in ((0, 1, (2, False)), (600, 2, (2, True))):
        monkeypatch.setattr(response_cache, "_LEAST_COOLDOWN_SECONDS", rest)
        assert count(server, **{"Cache-Control": "max-stale=0"}) == (first, False)
        server.send(ol.run_event(f"after {first}"))
        assert count(server, **{"Cache-Control": "max-stale"}) == expected


def test_a_query_that_runs_out_of_time_is_finished_in_the_background(server, monkeypatch):
    session_now = server.service.session_now

    def needs_longer(timeout, **named):
        if timeout <= server.settings.query_timeout:
            raise TimedOut("the query ran past its time limit")
        return session_now(timeout, **named)

    monkeypatch.setattr(server.service, "session_now", needs_longer)
    allowing = {"Cache-Control": "max-stale"}
    assert server.post("/graphql", COUNT, **allowing).json()["errors"][0]["extensions"]["code"] == "TIMEOUT"
    assert count(server, **allowing)[0] == 1


def test_a_mutation_is_never_answered_from_an_earlier_one(server, monkeypatch):
    monkeypatch.setattr(response_cache, "SLOW_SECONDS", 0)
    server.send(ol.define("t", fields=["x"]))

    def annotate(change):
        field = 'field: {namespace: "db", dataset: "t", field: "x"}'
        query = f'mutation {{ annotateField({field}, {change}: ["a"]) {{ tags {{ key }} }} }}' + " " * 5000
        return server.post("/graphql", {"query": query}, **{"Cache-Control": "max-stale"}).json()

    added = annotate("addTags")
    assert annotate("removeTags") != added == annotate("addTags")
    assert server.query('{ taggedFields(key: "a") { totalCount } }') == {"taggedFields": {"totalCount": 1}}


def test_a_kept_answer_does_not_outlive_a_retraction(server, monkeypatch):
    monkeypatch.setattr(response_cache, "SLOW_SECONDS", 0)
    monkeypatch.setattr(response_cache, "_COOLDOWN", 0)
    monkeypatch.setattr(response_cache, "_LEAST_COOLDOWN_SECONDS", 0)
    server.send(ol.write("leak", "secret", run="wrong"))
    query = {"query": '{ datasetLineage(dataset: {namespace: "db", name: "secret"}) { start { name } } }'}

    def ask():
        return server.post("/graphql", query, **{"Cache-Control": "max-stale"}).json()

    assert ask()["data"]["datasetLineage"]["start"] == {"name": "secret"}
    assert "Retracted" in server.cli("retract", "--run", "wrong", "--reason", "forged").stdout
    wait_until(lambda: ask()["data"] is None, "the refresh")
