"""The export of a namespace's edges."""

import csv
import io
import json

import pytest

from graph_lineage.services.lineage import namespace_edges
from tests.support import events as ol
from tests.support.histories import DATASETS, FIELDS, lineage_history

ROUTE = "/api/v1/export/edges"
LAKE = "s3://lake"
EVENTS = [
    ol.write("load", "orders", {"total": [((LAKE, "raw"), "amount")]}, keys=[((LAKE, "raw"), "status")], at=1),
    ol.write("sum", "=daily", {"total": ol.source("orders.total", "AGGREGATION")}, at=2),
    ol.write("send", (LAKE, "report"), {"total": "=daily.total"}, at=3),
    ol.write("copy", (LAKE, "archive"), {"total": [((LAKE, "report"), "total")]}, at=4),
    ol.write("sum", "=daily", {"total": "orders.net"}, at=5),
]


def edges(server, namespace="db", **asked):
    response = server.http.get(ROUTE, params={"namespace": namespace, **asked})
    assert response.status_code == 200, response.text
    return sorted(
        (it["source_dataset"], it.get("source_field"), it["target_dataset"], it.get("target_field"), it["job"] or "")
        for it in response.json()
    )


def test_it_has_the_edges_that_begin_or_end_in_the_namespace(server):
    server.send(EVENTS)
    key, earlier = ("raw", "status", "orders", "total", "load"), ("orders", "total", "=daily", "total", "sum")
    now = [
        ("=daily", "total", "report", "total", "send"),
        ("orders", "net", "=daily", "total", "sum"),
        ("raw", "amount", "orders", "total", "load"),
        key,
    ]
    assert edges(server) == now
    assert edges(server, indirect=False) == now[:-1]
    assert edges(server, at=ol.time(2)) == [earlier, *now[2:]]
    assert edges(server, since=ol.time(2)) == [*now[:2], earlier]
    assert [(it[0], it[2]) for it in edges(server, level="dataset")] == [(it[0], it[2]) for it in now[:-1]]


def test_its_formats_hold_the_same_rows_and_no_formula(embedded_server):
    embedded_server.send(EVENTS)
    answers = {
        form: embedded_server.http.get(ROUTE, params={"namespace": "db", "format": form}).text
        for form in ("json", "ndjson", "csv")
    }
    rows = json.loads(answers["json"])
    assert list(map(json.loads, answers["ndjson"].splitlines())) == rows
    table = list(csv.DictReader(io.StringIO(answers["csv"])))
    assert [it["source_dataset"] for it in table] == [it["source_dataset"].replace("=", "'=") for it in rows]
    assert [it["kinds"] for it in rows if not it["direct"]] == [["JOIN"]]
    for asked, status, cause in [
        ({"namespace": "bd"}, 404, "no dataset is in namespace 'bd'"),
        ({"namespace": "db", "level": "job"}, 400, "'level'"),
        ({"namespace": "db", "at": ol.time(1), "since": ol.time(0)}, 400, "not both"),
    ]:
        response = embedded_server.http.get(ROUTE, params=asked)
        assert response.status_code == status
        assert cause in response.json()["error"]


def test_it_equals_the_traces_of_all_its_fields(embedded_server, monkeypatch):
    monkeypatch.setattr(namespace_edges, "_DATASETS_AT_ONCE", 2)
    query = """query ($f: FieldRef!, $at: DateTime) { fieldLineage(field: $f, at: $at) { edges {
        source { name dataset { name } } target { name dataset { name } } job { name } } } }"""
    for seed in range(4):
        namespace = f"history-{seed}"
        embedded_server.send(lineage_history(seed, namespace, steps=20, symlinks=0))
        for at in (ol.time(95), ol.time(300)):
            traced = {
                (*ends(it["source"]), *ends(it["target"]), (it["job"] or {"name": ""})["name"])
                for field in (ol.field_ref(((namespace, name), column)) for name in DATASETS for column in FIELDS)
                for it in embedded_server.query(query, f=field, at=at)["fieldLineage"]["edges"]
            }
            assert traced
            assert edges(embedded_server, namespace, at=at) == sorted(traced)


def ends(field):
    return field["dataset"]["name"], field["name"]


@pytest.mark.parametrize("staging", ["db", LAKE])
def test_it_passes_through_a_dropped_staging_table(embedded_server, staging):
    other = LAKE if staging == "db" else "db"
    embedded_server.send(
        [
            ol.write("fill", (staging, "stage"), {"a": [((other, "raw"), "a")]}, at=1),
            ol.write("load", (other, "final"), {"a": [((staging, "stage"), "a")]}, at=2),
            ol.define((staging, "stage"), lifecycle="DROP", at=3),
        ]
    )
    assert edges(embedded_server) == [("raw", "a", "stage", "a", "fill"), ("stage", "a", "final", "a", "load")]
