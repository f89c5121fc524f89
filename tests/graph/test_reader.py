"""The reader's cache, while another server writes."""

import gc
import weakref

import pytest

from graph_lineage.graph import meta
from graph_lineage.model.errors import NewerFormat
from graph_lineage.model.names import DatasetName
from tests.support import events as ol
from tests.support.questions import dataset, job, reached

pytestmark = pytest.mark.parametrize("engine", ["neo4j"])


def test_a_warm_server_sees_what_another_wrote(make_server):
    reading, writing = make_server(), make_server()
    writing.send(ol.write("load", "orders", {"total": "raw.amount"}, at=1))
    assert reached(reading, "orders.total") == {"raw.amount"}
    assert reached(reading, "raw.amount", "FORWARD") == {"orders.total"}
    assert job(reading, "load", "sql") == {"sql": None}

    sql = {"sql": ol.facet(query="SELECT 1")}
    writing.send(ol.write("load", "orders", {"total": "raw.net"}, at=2, job_facets=sql))
    writing.send(ol.write("copy", "archive", {"amount": "raw.amount"}, at=2))
    assert reached(reading, "orders.total") == {"raw.net"}
    assert reached(reading, "raw.amount", "FORWARD") == {"archive.amount"}
    assert job(reading, "load", "sql") == {"sql": "SELECT 1"}


def test_a_change_under_one_name_shows_under_the_other(make_server):
    reading, writing = make_server(), make_server()
    writing.send(ol.define("path", fields=["a"], symlinks=["table"], at=1))
    assert dataset(reading, "table", "fields { name }") == {"fields": [{"name": "a"}]}
    writing.send(ol.define("path", fields=["b"], at=2))
    assert dataset(reading, "table", "fields { name }") == {"fields": [{"name": "b"}]}


def test_a_cache_that_fell_behind_the_ring_of_changes_starts_again(make_server, monkeypatch):
    monkeypatch.setattr(meta, "CHANGE_SLOTS", 4)
    reading, writing = make_server(), make_server()
    writing.send(ol.write("load", "orders", {"total": "raw.amount"}, at=1))
    assert reached(reading, "orders.total") == {"raw.amount"}
    writing.send(ol.write("load", "orders", {"total": "raw.net"}, at=2))
    for number in range(6):
        writing.send(ol.define(f"other_{number}", fields=["a"]))
    assert reached(reading, "orders.total") == {"raw.net"}


def test_a_newer_graph_is_refused_by_name(make_server, neo4j_database):
    make_server().stop()
    neo4j_database.cypher("MATCH (meta:LineageMeta) SET meta.format = 99")
    with pytest.raises(NewerFormat, match="graph has format version 99"):
        make_server()


def test_a_dataset_that_changed_is_freed_without_a_collection_once_no_query_holds_it(server):
    server.send(ol.define("orders", fields=["total"], at=1))
    running = server.service.session()
    view = running.dataset(DatasetName("db", "orders"))
    field, freed = view.field("total"), weakref.ref(view)
    gc.disable()
    try:
        server.send(ol.define("orders", fields=["net"], at=2))
        assert dataset(server, "orders", "fields { name }") == {"fields": [{"name": "net"}]}
        assert view.field("total") is field
        del running, view, field
        assert freed() is None
    finally:
        gc.enable()
