"""How producers deliver events, and what they are told when something is wrong."""

import gzip
import json
from datetime import datetime

import pytest
from openlineage.client import OpenLineageClient
from openlineage.client import event_v2 as client_events
from openlineage.client.facet_v2 import column_lineage_dataset, schema_dataset
from openlineage.client.transport.http import HttpCompression, HttpConfig, HttpTransport

from graph_lineage.model.errors import UNEXPECTED
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.events import define, write
from tests.support.servers import WEBHOOK, wait_until

BATCH = f"{WEBHOOK}/batch"
JSON = {"Content-Type": "application/json"}
GZIP = JSON | {"Content-Encoding": "gzip"}


def copy_into(name):
    return write("copy", name, {"x": "source.x"})


def encoded(event):
    return json.dumps(event).encode()


@pytest.mark.parametrize("compression", [None, HttpCompression.GZIP], ids=["plain", "gzip"])
def test_the_official_python_client_delivers(server, compression, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def facets(source):
        field = column_lineage_dataset.InputField(namespace="db", name=source, field="x")
        return {
            "schema": schema_dataset.SchemaDatasetFacet([schema_dataset.SchemaDatasetFacetFields("x", "INT")]),
            "columnLineage": column_lineage_dataset.ColumnLineageDatasetFacet(
                {"x": column_lineage_dataset.Fields([field])}
            ),
        }

    client = OpenLineageClient(transport=HttpTransport(HttpConfig(server.url, compression=compression, timeout=60)))
    common = {"eventTime": ol.time(0), "producer": ol.PRODUCER}
    run = {"run": client_events.Run(ol.run_id("client")), "job": client_events.Job("etl", "load"), **common}
    written, declared = (client_events.OutputDataset("db", to, facets=facets(source)) for source, to in ["ab", "cd"])
    view = client_events.StaticDataset("db", "c", facets=facets("b"))
    client.emit(client_events.RunEvent(eventType=client_events.RunState.START, **run))
    client.emit(client_events.RunEvent(eventType=client_events.RunState.COMPLETE, outputs=[written], **run))
    client.emit(client_events.DatasetEvent(dataset=view, **common))
    client.emit(client_events.JobEvent(job=client_events.Job("etl", "declared"), outputs=[declared], **common))
    server.settle()
    assert ask.hops(server, "d.x") == {"c.x": 1, "b.x": 2, "a.x": 3}
    assert ask.runs(server, "state") == [{"state": "COMPLETE"}]


def test_every_way_of_posting_is_acknowledged_and_read_back_at_once(server):
    ways = {
        "plain": (WEBHOOK, JSON, bytes),
        "trailing slash": (f"{WEBHOOK}/", JSON, bytes),
        "DataHub's path": (f"/openapi/openlineage{WEBHOOK}", JSON, bytes),
        "charset": (WEBHOOK, {"Content-Type": "application/json; charset=UTF-8"}, bytes),
        "byte order mark": (WEBHOOK, JSON, lambda body: b"\xef\xbb\xbf" + body),
        "chunked": (WEBHOOK, JSON, lambda body: iter([body[:9], body[9:]])),
        "gzip": (WEBHOOK, GZIP, gzip.compress),
        "gzip in two members": (WEBHOOK, GZIP, lambda body: map(gzip.compress, [body[:9], body[9:]])),
        "a key that nobody asked for": (WEBHOOK, JSON | {"Authorization": "Bearer unused"}, bytes),
        "batch": (f"{BATCH}/", GZIP, lambda body: gzip.compress(b"[%b]" % body)),
    }
    for way, (path, headers, wrap) in ways.items():
        response = server.http.post(path, content=wrap(encoded(copy_into(way))), headers=headers)
        assert response.status_code in (200, 201), (way, response.text)
        assert ask.reached(server, (way, "x")) == {"source.x"}, way


def test_a_batch_reports_each_failure_and_keeps_the_rest(server):
    answer = server.post(BATCH, [copy_into("a"), copy_into("b") | {"eventTime": "soon"}, 7, copy_into("c")])
    assert answer.status_code == 200
    assert answer.json()["status"] == "partial_success"
    assert answer.json()["summary"] == {"received": 4, "successful": 2, "failed": 2, "retriable": 0, "non_retriable": 2}
    failures = answer.json()["failed_events"]
    assert [(it["index"], it["retriable"]) for it in failures] == [(1, False), (2, False)]
    assert "eventTime" in failures[0]["reason"]
    assert ask.reached(server, "source.x", "FORWARD") == {"a.x", "c.x"}
    assert server.post(BATCH, [copy_into("a")]).json()["status"] == "success"
    assert server.post(BATCH, []).json()["summary"]["received"] == 0


def test_a_batch_is_read_as_leniently_as_one_event(embedded_server):
    ways = {
        "half a pair \ud800": (JSON, lambda text: text.encode()),
        "latin \xe9": ({"Content-Type": "application/json; charset=latin-1"}, lambda text: unescaped(text, "latin-1")),
        "wide \xe9": (JSON, lambda text: unescaped(text, "utf-16")),
        "not a number": (JSON, lambda text: text.replace('"producer"', '"size": NaN, "producer"').encode()),
        "too large a number": (JSON, lambda text: text.replace('"producer"', '"size": 1e999, "producer"').encode()),
    }

    def unescaped(text, encoding):
        return json.dumps(json.loads(text), ensure_ascii=False).encode(encoding)

    for way, (headers, encode) in ways.items():
        answer = embedded_server.http.post(BATCH, content=encode(json.dumps([copy_into(way)])), headers=headers)
        assert answer.json().get("status") == "success", (way, answer.text)
    expected = {f"{way}.x".replace("\ud800", "\ufffd") for way in ways}
    assert ask.reached(embedded_server, "source.x", "FORWARD") == expected


def test_times_are_read_in_every_spelling(server):
    spellings = {
        "2026-03-02T10:00:00Z": "2026-03-02T10:00:00Z",
        "2026-03-02T12:30:00+02:30": "2026-03-02T10:00:00Z",
        "2026-03-02T05:00:00-0500": "2026-03-02T10:00:00Z",
        "2026-03-02T10:00:00": "2026-03-02T10:00:00Z",
        "2026-03-02 10:00:00.5": "2026-03-02T10:00:00.5Z",
        "2026-03-02T10:00:00.123456789Z": "2026-03-02T10:00:00.123456Z",
        "1969-07-20T20:17:40Z": "1969-07-20T20:17:40Z",
    }
    server.send(ol.run_event("job", run=spelling, at=spelling) for spelling in spellings)
    assert {run["id"]: datetime.fromisoformat(run["startedAt"]) for run in ask.runs(server, "id startedAt")} == {
        spelling: datetime.fromisoformat(meant) for spelling, meant in spellings.items()
    }


def test_only_identity_and_time_are_strict(server):
    def without(event, *keys):
        return {key: value for key, value in event.items() if key not in keys}

    nulls = copy_into("nulls") | {"inputs": None, "producer": None, "run": {"runId": "n", "facets": None}}
    nulls["outputs"][0]["facets"] |= {"schema": None, "tags": ol.facet(tags=None)}
    nulls["outputs"][0]["facets"]["columnLineage"]["fields"]["x"]["inputFields"][0]["transformations"] = None
    events = [
        without(write("bare", "bare", {"x": "source.x"}), "schemaURL", "eventType", "producer"),
        write("started", "started", {"x": "source.x"}, state="START", run="not-a-uuid"),
        write("doubled", "doubled", {"x": "source.x"}, inputs=["source", "source"]),
        define("stray", {"x": "source.x"}) | {"eventType": "FAIL"},
        ol.job_event("declared", outputs=[ol.dataset("declared", {"x": "source.x"})]) | {"eventType": "FAIL"},
        nulls,
    ]
    server.send(events)
    outputs = ["bare", "started", "doubled", "stray", "declared", "nulls"]
    assert ask.reached(server, "source.x", "FORWARD") == {f"{name}.x" for name in outputs}
    assert ask.job(server, "doubled", "latestRun { inputs { name } }")["latestRun"]["inputs"] == [{"name": "source"}]
    assert ask.job(server, "declared", "latestRun { id }") == {"latestRun": None}


def test_bad_input_gets_one_line_that_names_the_cause(make_server):
    server = make_server(max_event_bytes=100_000, max_batch_bytes=300_000)
    server.send(copy_into("before"))
    good = copy_into("never")
    large = encoded(good | {"padding": "x" * 100_000})
    bomb = gzip.compress(b" " * 20_000_000 + encoded(good))
    cases = [
        (b'{"eventTime": ', JSON, 400, "JSON"),
        (b"", JSON, 400, ""),
        (b"\xff\xfe\xfd", JSON, 400, ""),
        (b'"an event"', JSON, 400, "object"),
        (encoded({"eventTime": ol.time(0)}), JSON, 400, "job"),
        (encoded(good | {"job": {"namespace": "etl"}}), JSON, 400, "job.name"),
        (encoded(good | {"job": {"namespace": "etl", "name": ""}}), JSON, 400, "job.name"),
        (encoded(good | {"run": {}}), JSON, 400, "run.runId"),
        (encoded(good | {"inputs": [ol.dataset("a"), {"name": "b"}]}), JSON, 400, "inputs[1].namespace"),
        (encoded(good | {"eventTime": "2026-02-30T00:00:00Z"}), JSON, 400, "eventTime"),
        (encoded(good | {"eventTime": "0001-01-01T00:00:00+14:00"}), JSON, 400, "eventTime"),
        (encoded(good | {"eventTime": "line\nbreak"}), JSON, 400, "eventTime"),
        (encoded(good | {"eventTime": None}), JSON, 400, "eventTime"),
        (encoded(good)[:-1] + b',"deep":' + b"[" * 201 + b"]" * 201 + b"}", JSON, 400, "nest"),
        (encoded(good)[:-1] + b',"deep":' + b"[" * 40_000 + b"]" * 40_000 + b"}", JSON, 400, "nest"),
        (gzip.compress(b"")[:10] + encoded(good), GZIP, 400, "gzip"),
        (gzip.compress(encoded(good))[:-20], GZIP, 400, "gzip"),
        (large, JSON, 413, "100"),
        (iter([large[:60_000], large[60_000:]]), JSON, 413, "100"),
        (bomb, GZIP, 413, "100"),
    ]
    for number, (body, headers, status, cause) in enumerate(cases):
        response = server.http.post(WEBHOOK, content=body, headers=headers)
        assert response.status_code == status, (number, response.text)
        assert cause in response.text and len(response.text.splitlines()) == 1, (number, response.text)
    assert server.http.post(BATCH, content=bomb, headers=GZIP).status_code == 413
    assert server.post(BATCH, {"events": [good]}).status_code == 400
    one_too_large = server.http.post(BATCH, content=b"[%b,%b]" % (large, encoded(copy_into("after"))), headers=JSON)
    assert [it["index"] for it in one_too_large.json()["failed_events"]] == [0]
    assert ask.reached(server, "source.x", "FORWARD") == {"before.x", "after.x"}
    assert server.status() == {"pendingEvents": 0, "failedEvents": 0}


def test_a_gzip_bomb_is_refused_at_the_default_limits(embedded_server):
    gigabyte = gzip.compress(b" " * (8 << 20)) * 128
    for route in (WEBHOOK, BATCH):
        assert embedded_server.http.post(route, content=gigabyte, headers=GZIP).status_code == 413
    assert embedded_server.post(WEBHOOK, copy_into("after")).is_success


def test_what_was_acknowledged_survives_a_kill(serve_process, engine_environment):
    server = serve_process(env=engine_environment)
    for number in range(20):
        assert server.post(WEBHOOK, copy_into(f"t{number}")).is_success
    server.kill()
    server.start()
    server.settle()
    assert len(ask.reached(server, "source.x", "FORWARD")) == 20
    assert server.http.get("/healthz").status_code == 200
    wait_until(lambda: server.http.get("/readyz").status_code == 200, "the server to be ready")
    assert f"{server.url}/graphql" in server.output


def test_gzip_members_are_read_up_to_their_limit(embedded_server):
    event = gzip.compress(encoded(copy_into("padded")) + b" " * 200_000, compresslevel=0) + b"\0\0"
    blank = gzip.compress(b" ")
    assert embedded_server.http.post(WEBHOOK, content=event + blank * 9_999, headers=GZIP).status_code == 201
    refused = embedded_server.http.post(WEBHOOK, content=event + blank * 1_000_000, headers=GZIP)
    assert refused.status_code == 400 and "10,000 members" in refused.text


def test_a_fault_of_ours_is_answered_in_json_on_every_route(embedded_server, monkeypatch):
    for part in ("validation_cache", "naming"):
        monkeypatch.delattr(embedded_server.service, part)
    closing = {"Connection": "close"}
    answers = [
        embedded_server.post(WEBHOOK, copy_into("a"), **closing),
        embedded_server.http.get("/v3/namespaces/db/datasets/a/fields", headers=closing),
    ]
    assert [(it.status_code, it.json()) for it in answers] == [(500, {"error": UNEXPECTED})] * 2
