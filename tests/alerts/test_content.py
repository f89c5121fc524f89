"""Which changes are sent, and what an alert says."""

import json
from datetime import timedelta

import pytest
from standardwebhooks import Webhook

from graph_lineage.alerts.content import Content, Downstream
from graph_lineage.alerts.messages import body_of
from graph_lineage.alerts.rules import Rule
from graph_lineage.model.time import to_instant
from tests.alerts.support import SETTINGS, add, ago, failure, wait_for_empty_queues
from tests.support import events as ol
from tests.support.servers import wait_until


def owned(name):
    return ol.facet(owners=[{"name": name}])


@pytest.mark.parametrize("engine", [pytest.param("embedded", marks=pytest.mark.slow), "neo4j"])
def test_a_newly_opened_exposure_arrives_signed_with_owners_and_a_link(make_server, receiver):
    server, then = make_server(**SETTINGS), ago(days=2)
    masked = ol.grant("analyst", visible=["id"], masked=["email"])
    server.send([
        ol.define("customers", fields=["id", "email"], tags=masked, ownership=owned("crm"), at=then),
        ol.define("export", {"id": "customers.id", "mail": "customers.email"}, ownership=owned("growth"), at=then),
        ol.define("campaign", {"to": "export.mail"}, ownership=owned("marketing"), at=then),
        ol.define("counts", {"id": "export.id"}, ownership=owned("finance"), at=then),
    ])  # fmt: skip
    rule, secret = add(server, receiver.url, "--role", "analyst", kind="EXPOSURE_OPENED")
    server.send(ol.define("export", tags=ol.grant("analyst", visible=["id", "mail"]), at=ago()))

    [request] = wait_until(lambda: receiver.requests, "the alert")
    alert = Webhook(secret).verify(request.body, request.headers)
    [change] = server.query("{ changes(kinds: [EXPOSURE_OPENED]) { items { id message } } }")["changes"]["items"]
    assert alert == alert | {
        "id": request.headers["webhook-id"],
        "rule": rule,
        "change": change["id"],
        "kind": "EXPOSURE_OPENED",
        "message": change["message"],
        "dataset": {"namespace": "db", "name": "export"},
        "field": "mail",
        "role": "analyst",
        "restricted": {"namespace": "db", "name": "customers", "field": "email"},
        "owners": ["crm", "growth"],
        "downstream": {"datasets": 1, "owners": ["marketing"], "complete": True},
        "link": "https://lineage.example.com/?page=exposures&role=analyst&namespace=db&dataset=export",
    }


def test_each_scope_gets_its_own_changes(start_server, receiver):
    server, then = start_server(**SETTINGS), ago(days=2)
    server.send([
        ol.define("raw", fields=["x"], tags=[ol.tag("pii", field="x")], at=then),
        ol.define("mid", {"x": "raw.x"}, at=then),
        ol.define("top", {"x": "mid.x"}, tags=ol.grant("analyst", visible=["x"]), at=then),
        ol.define("apart", fields=["x"], tags=[ol.tag("tier", "gold"), ol.tag("pii", "false")], at=then),
    ])  # fmt: skip
    expected = {
        (): {"raw", "mid", "top", "apart", "far"},
        ("--namespace", "lake"): {"far"},
        ("--dataset", "mid"): {"mid"},
        ("--dataset", "mid", "--upstream"): {"raw", "mid"},
        ("--dataset", "mid", "--downstream"): {"mid", "top"},
        ("--tag", "pii"): {"raw", "mid", "top"},
        ("--tag", "tier=gold"): {"apart"},
        ("--role", "analyst"): {"top"},
        ("--role", "analyst", "--tag", "tier"): set(),
    }
    for number, scope in enumerate(expected):
        add(server, f"{receiver.url}/{number}", *scope)
    add(server, f"{receiver.url}/drops", kind="DATASET_DROPPED")
    server.send([*(failure(name, name) for name in ("raw", "mid", "top", "apart")), failure("far", ("lake", "far"))])
    wait_until(lambda: len(receiver.requests) >= sum(map(len, expected.values())), "the alerts")
    wait_for_empty_queues(server)
    assert {scope: set(receiver.jobs(f"/{number}")) for number, scope in enumerate(expected)} == expected
    assert receiver.accepted("/drops") == []


def let_time_pass(monkeypatch, **span):
    monkeypatch.setattr("graph_lineage.alerts.alerting.now", lambda: to_instant(ago() + timedelta(**span)))


def test_a_drop_is_sent_once_it_is_no_replacement_and_counts_in_the_lineage_that_it_ends(
    start_server, receiver, monkeypatch
):
    server = start_server(**SETTINGS)
    server.send(ol.write(name, name, {"x": "raw.x"}, at=ago(days=2)) for name in ("gone", "replaced"))
    add(server, receiver.url, "--dataset", "raw", "--downstream", kind="DATASET_DROPPED,RUN_FAILED")
    server.send([*(ol.define(name, lifecycle="DROP", at=ago()) for name in ("gone", "replaced")), failure("a", "raw")])
    receiver.wait_for("a")
    server.send(ol.write("replaced", "replaced", {"x": "raw.x"}, lifecycle="CREATE", at=ago()))
    let_time_pass(monkeypatch, minutes=11)
    wait_until(lambda: receiver.accepted()[1:], "the alert")
    wait_for_empty_queues(server)
    assert [(it["kind"], it["dataset"]["name"]) for it in receiver.accepted()[1:]] == [("DATASET_DROPPED", "gone")]


@pytest.mark.slow
def test_a_detached_source_concerns_its_datasets(start_server, receiver):
    server, source = start_server(**SETTINGS), ("acl://prod/source/legacy", "legacy")
    kind, table = {"datasetType": ol.facet(datasetType="SOURCE")}, (source[0], "crm.people")
    server.send([
        ol.define(source, producer=ol.ACL_PRODUCER, at=ago(days=2), **kind),
        ol.define("report", {"x": (table, "x")}, ownership=owned("sales"), at=ago(days=1)),
    ])  # fmt: skip
    add(server, receiver.url, "--namespace", source[0], kind="SOURCE_DETACHED")
    server.send(ol.define(source, producer=ol.ACL_PRODUCER, lifecycle="DROP", at=ago(), **kind))
    [alert] = wait_until(receiver.accepted, "the alert")
    assert alert["downstream"]["owners"] == ["sales"]


@pytest.mark.slow
def test_the_events_of_one_run_send_each_of_its_changes_once(start_server, receiver):
    def load(source, fields, **details):
        facets = {"sql": ol.facet(query=f"SELECT {source} AS x FROM raw")}
        return ol.write("load", "t", {"x": f"raw.{source}"}, fields=fields, job_facets=facets, **details)

    server = start_server(**SETTINGS)
    server.send(load("a", ["x"], at=ago(days=1)))
    add(server, receiver.url, kind="all")
    for state in ("START", "RUNNING", "COMPLETE"):
        server.send([load("b", ["x", "y"], state=state, run=ol.run_id(), at=ago()), failure(state)])
        receiver.wait_for(state)
    kinds = sorted(each["kind"] for each in receiver.accepted() if each["kind"] != "RUN_FAILED")
    assert kinds == ["FIELD_ADDED", "LINEAGE_CHANGED", "SQL_CHANGED"]


def test_a_failure_that_repeats_is_sent_once_and_old_history_never(start_server, receiver):
    server = start_server(**SETTINGS)
    server.send(failure("before the rule"))
    add(server, receiver.url)
    server.send([failure("imported", at=ago(days=3)), failure("flaky")])
    receiver.wait_for("flaky")
    server.send([failure("flaky"), failure("last")])
    assert receiver.wait_for("last") == ["flaky", "last"]


def test_a_dataset_becomes_overdue_by_the_clock_alone(start_server, receiver, monkeypatch):
    server, last = start_server(**SETTINGS), ago(minutes=1)
    server.send(ol.write("hourly", "t", {"x": "s.x"}, at=last - timedelta(hours=hours)) for hours in range(30))
    add(server, receiver.url, kind="OVERDUE,RUN_FAILED")
    server.send(failure("other"))
    receiver.wait_for("other")
    assert len(receiver.accepted()) == 1
    let_time_pass(monkeypatch, hours=12)
    [alert] = wait_until(lambda: receiver.accepted()[1:], "the alert")
    assert (alert["kind"], alert["dataset"]["name"]) == ("OVERDUE", "t")


HOSTILE = "<!channel> <@U123> @here <https://evil.example|click> https://evil.example *bold* &amp; :smile:"


def texts_in(value):
    if isinstance(value, dict) and value.get("type") in ("plain_text", "mrkdwn"):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def test_names_stay_text_in_slack(start_server, receiver):
    server = start_server(**SETTINGS)
    server.send(ol.define("report", {"x": (HOSTILE, "x")}, ownership=owned(HOSTILE), at=ago(days=1)))
    assert add(server, receiver.url, "--slack")[1] is None
    server.send(failure(HOSTILE, HOSTILE))
    [message] = wait_until(receiver.accepted, "the message")

    assert message["text"] == "graph-lineage: Run failed"
    plain = [each for each in texts_in(message) if each["type"] == "plain_text"]
    assert not any("<" in each["text"] or ">" in each["text"] or each["emoji"] for each in plain)
    escaped = HOSTILE.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert f"Downstream: 1 dataset, owned by {escaped}" in [each["text"] for each in plain]
    [link] = [each for each in texts_in(message) if each["type"] == "mrkdwn"]
    url, label = link["text"].removeprefix("<").removesuffix(">").split("|")
    assert (label, link["verbatim"]) == ("Open in the explorer", True)
    assert url.startswith("https://lineage.example.com/?page=timeline&amp;") and not set(url) & set("<>@*! ")


@pytest.mark.parametrize("start", range(5))
def test_a_long_text_is_cut_to_slacks_limit_between_entities(start):
    long = "x" * start + "&" * 5000
    content = Content(kind="TEST", time="", message=long, downstream=Downstream(1, (long,) * 99), link=long)
    message = json.loads(body_of(Rule(kinds=(), url="", format="slack"), "id", content))
    for text in texts_in(message):
        assert 0 < len(text["text"]) <= 3000 and "&" not in text["text"].replace("&amp;", "")
