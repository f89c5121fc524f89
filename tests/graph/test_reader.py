"""The reader's cache, while another server writes."""

import orjson
import pytest

from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.requests import answer_request
from graph_lineage.graph.reader import Reader
from graph_lineage.model.errors import NewerFormat
from graph_lineage.model.names import DatasetName
from tests.support import events as ol
from tests.support.questions import dataset, job, reached
from tests.support.servers import wait_until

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


def test_a_cache_that_is_full_starts_again_and_a_running_query_keeps_its_own(server):
    server.send(ol.define(f"t{number}", fields=["a", "b"]) for number in range(20))
    reader, names = Reader(server.service.engine, cache_bytes=10_000), [DatasetName("db", f"t{it}") for it in range(20)]
    wait_until(lambda: reader.session().dataset(names[0]) is reader.session().dataset(names[0]), "a shared cache")
    running = reader.session()
    views = [running.dataset(name) for name in names]
    assert reader.session().dataset(names[0]) is not views[0]
    assert [running.dataset(name) for name in names] == views


@pytest.mark.parametrize(
    ("later", "source"),
    [
        ([ol.write("load", "t", {"y": "s.z"}, at=2)], "z"),
        ([ol.define("u", symlinks=["s"], at=1), ol.write("load", "t", {"y": "u.x"}, at=2)], "x"),
    ],
)
def test_a_query_starts_again_when_a_write_comes_between_its_reads(server, later, source):
    server.send(ol.write("load", "t", {"y": "s.x"}))
    context = Context(server.service, {})
    begun = context.session
    assert begun.dataset(DatasetName("db", "s"))
    server.send(later)
    query = """{ fieldLineage(field: {namespace: "db", dataset: "t", field: "y"}) { edges { source { name } } } }"""
    _, answer = answer_request(orjson.dumps({"query": query}), context)
    assert orjson.loads(answer) == {"data": {"fieldLineage": {"edges": [{"source": {"name": source}}]}}}
    assert context.session is not begun


def test_a_newer_graph_is_refused_by_name(make_server, neo4j_database):
    make_server().stop()
    neo4j_database.cypher("MATCH (meta:LineageMeta) SET meta.format = 99")
    with pytest.raises(NewerFormat, match="graph has format version 99"):
        make_server()
