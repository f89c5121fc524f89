"""What breaks, what is affected, and what a check admits that it cannot see."""

from datetime import UTC, datetime, timedelta

import pytest

from graph_lineage.settings import Settings
from tests.services.check.checking import check
from tests.support.events import dataset, define, facet, grant, job_event, run_event, source, write
from tests.support.servers import ThreadedServer

ORDERS = {"id": "INT", "total": "INT", "status": "TEXT", "note": "TEXT"}


def model(name, query, inputs, *, fields=None, at=1, **details):
    sql = {"sql": facet(query=query, dialect="postgres")}
    return job_event(name, inputs=inputs, outputs=[dataset(name, fields=fields, **details)], job_facets=sql, at=at)


def owned(name):
    return {"ownership": facet(owners=[{"name": name}])}


def without(*names):
    return define("orders", fields={name: kind for name, kind in ORDERS.items() if name not in names})


SHOP = [
    define("raw", fields=ORDERS),
    define("orders", fields=ORDERS),
    model("orders", "select id, total, status, note from raw", ["raw"]),
    model("selected", "select id, total from orders", ["orders"], at=2, **owned("finance")),
    model("filtered", "select id from orders where status = 'paid'", ["orders"], at=2),
    model("joined", "select r.id from raw r join orders o on o.status = r.note", ["orders", "raw"], at=2),
    model("unused", "with o as (select id, note from orders) select id from o", ["orders"], at=2),
    model("star", "select * from orders", ["orders"], at=2),
    model("behind_star", "with s as (select * from star) select id, note as remark from s", ["star"], at=3),
    model("over_star", "with o as (select * from orders) select id from o", ["orders"], at=2),
    write("spark", "copy", {"amount": "orders.total"}, at=2, job_facets=owned("platform")),
    write("report", "report", {"sum": "copy.amount"}, at=3),
]
NEEDING = {
    "total": {("orders.total", "selected"), ("orders.total", "copy")},
    "status": {("orders.status", "filtered"), ("orders.status", "joined")},
    "note": {("orders.note", "unused"), ("star.note", "behind_star")},
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Checks store nothing, so tests can share it. Those that send events use names of their own."""
    with ThreadedServer(Settings(data_dir=tmp_path_factory.mktemp("shop"))) as server:
        server.send(SHOP)
        yield server


def test_a_column_breaks_whatever_names_it_and_passes_through_a_star(shop):
    stamp, position = shop.service.engine.read("read/meta", {}), shop.service.journal.last_position
    report = check(shop, without(*NEEDING))
    assert report.breaks == set().union(*NEEDING.values()) and not report.spots
    assert report.differences == {(f"{table}.{it}", "REMOVED") for table in ("orders", "star") for it in NEEDING}
    assert report.datasets["selected"] == (True, ["finance"]) and report.datasets["copy"] == (True, ["platform"])
    assert "report.sum" in report.affected and "over_star" not in report.datasets
    assert shop.service.engine.read("read/meta", {}) == stamp, "the write lock counts up the version"
    assert shop.service.journal.last_position == position


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["neo4j"])
def test_the_same_on_neo4j(server):
    server.send(SHOP)
    test_a_column_breaks_whatever_names_it_and_passes_through_a_star(server)


@pytest.mark.parametrize(
    "event",
    [
        model("orders", "select id, total, status from raw", ["raw"]),
        model("orders", "create table orders as select id, total, status from raw", ["raw"], fields=ORDERS),
        write("orders", "orders", {it: f"raw.{it}" for it in list(ORDERS)[:3]}, fields=list(ORDERS)[:3]),
        write("orders", "orders", {it: f"raw.{it}" for it in list(ORDERS)[:3]}, lifecycle="CREATE"),
    ],
    ids=["no schema", "an old schema", "a run under a definition", "lineage alone"],
)
def test_an_older_catalogue_does_not_hide_it(shop, event):
    assert check(shop, event).breaks == NEEDING["note"]


def test_a_reader_in_the_change_is_judged_as_it_would_be(shop):
    report = check(
        shop,
        without("total"),
        model("selected", "select id from orders", ["orders"]),
        model("fresh", "select total from orders", ["orders"]),
        job_event("spark", outputs=[dataset("copy", {"amount": "orders.id"})]),
    )
    assert report.breaks == {("orders.total", "fresh")}
    assert {("selected.total", "REMOVED"), ("copy.amount", "LINEAGE")} <= report.differences


def test_a_broken_reader_that_is_stated_again_is_affected_and_no_blind_spot(shop):
    report = check(shop, without("total"), model("selected", "select id, total from orders", ["orders"]))
    assert report.breaks == NEEDING["total"] and not report.spots and "selected.total" in report.affected
    assert report.differences == {("orders.total", "REMOVED"), ("star.total", "REMOVED")}


def test_a_table_of_unknown_columns_does_not_excuse_a_reader(shop):
    reader = model("fresh", "select total from orders join unknown on true", ["orders", "unknown"])
    assert ("orders.total", "fresh") in check(shop, without("total"), reader).breaks


def test_types_keys_and_constants_affect_and_break_nothing(shop):
    retyped = check(shop, define("orders", fields=ORDERS | {"total": "TEXT"}))
    assert retyped.differences == {("orders.total", "TYPE")} and not retyped.breaks
    assert retyped.affected == {"selected.total", "star.total", "copy.amount", "report.sum"}
    keyed = check(shop, model("star", "select * from orders where total > 0", ["orders"]))
    assert keyed.affected == {"behind_star.id", "behind_star.remark"} and not keyed.breaks
    constant = check(shop, model("filtered", "select id from orders where status = 'open'", ["orders"]))
    assert constant.differences == {("filtered.id", "SQL")}


def test_the_same_events_again_change_nothing(shop):
    assert not any(check(shop, *SHOP)[1:])


@pytest.mark.parametrize("event", [define("star", lifecycle="DROP"), define("moved", renamed_from="star")])
def test_a_dataset_that_goes_breaks_its_readers(shop, event):
    assert check(shop, event).breaks == {("star.id", "behind_star"), ("star.note", "behind_star")}


def test_what_cannot_be_judged_is_a_blind_spot(embedded_server):
    server = embedded_server
    server.send(
        [
            define("orders", fields=ORDERS),
            define("orders", fields=ORDERS, at=datetime.now(UTC) + timedelta(hours=5)),  # A clock that is ahead.
            define("star", tags=grant("analyst", visible=["*"])),
            write("script", "scores", inputs=["orders"], at=1),
            write("show", "board", {"score": "scores.score"}, at=2),
            run_event("test", inputs=["orders"], at=1),
            model("star", "select * from orders", ["orders"]),
        ]
    )
    report = check(server, without("note"))
    assert not report.breaks and report.spots == {("NO_COLUMN_LINEAGE", "scores"), ("NO_COLUMN_LINEAGE", "orders")}
    assert report.datasets == {"star": (True, []), "scores": (False, []), "board": (False, [])}
    assert ("orders.*", "scores") in check(server, define("orders", lifecycle="DROP")).breaks
    assert ("SQL_NOT_READ", "star") in check(server, model("star", "select ((", ["orders"])).spots
    assert ("APPROXIMATE", "star") in check(server, define("orders", fields=[*ORDERS, "ssn"])).spots
    assert check(server, define(("mistyped", "orders"), fields=["id"])).spots == {("LIKELY_ALIAS", "orders")}


def test_a_star_breaks_where_positions_count_and_members_of_structs_are_columns(shop):
    shop.send(
        [
            define("a", fields={"x": "INT", "y": "INT", "home": ["city", "zip"]}),
            define("b", fields={"x": "INT", "y": "INT", "home": ["city", "zip"]}),
            model("both", "select * from a union all select * from b", ["a", "b"]),
            model("loaded", "insert into loaded select * from a", ["a"], fields=["x", "y", "home"]),
            model("towns", "select (home).city from b", ["b"]),
            write("whole", "homes", {"home": source("b.home")}, at=1),
        ]
    )
    narrow = {"x": "INT", "home": ["city", "zip"]}
    assert check(shop, define("a", fields=narrow)).breaks == {("a.y", "both"), ("a.y", "loaded")}
    assert check(shop, *(define(it, fields=narrow) for it in "ab")).breaks == {("a.y", "loaded")}
    report = check(shop, define("b", fields={"x": "INT", "y": "INT", "home": ["zip"]}))
    assert report.breaks == {("b.home.city", "towns")}


def test_a_write_that_breaks_passes_no_loss_on(shop):
    shop.send(
        [
            define("wide", fields=["x", "y", "z"]),
            model("some", "select * from wide where y > 0", ["wide"], at=2),
            model("copied", "select * from some", ["some"], at=3),
            model("last", "select y, z from copied", ["copied"], at=4),
        ]
    )
    report = check(shop, define("wide", fields=["x", "z"]))
    assert report.breaks == {("wide.y", "some")} and "last" in report.datasets
    assert check(shop, define("wide", fields=["x", "y"])).breaks == {("copied.z", "last")}


def test_a_column_that_no_catalogue_lists_yet_can_leak(shop):
    shop.send(
        [
            define(
                "people", fields={"id": "INT", "ssn": "TEXT"}, tags=grant("analyst", visible=["id"], masked=["ssn"])
            ),
            define("list", fields={"id": "INT"}, tags=grant("analyst", visible=["*"])),
            model("list", "select id from people", ["people"]),
        ]
    )
    report = check(shop, model("list", "select id, ssn as code from people", ["people"], fields={"id": "INT"}))
    assert report.opened == {("analyst", "people.ssn", "list.code"): ("DOWNSTREAM", True)}


def test_a_model_that_makes_a_view_again_replaces_its_imported_definition(shop):
    view = dataset("mirrored")
    sql = {"sql": facet(query="select id, name from mirror_base", dialect="postgres")}
    imported = job_event(
        (view["namespace"], view["name"]), inputs=["mirror_base"], outputs=[view], job_facets=sql, at=1
    )
    shop.send([define("mirror_base", fields=["id", "name"]), imported])
    narrower = define("mirror_base", fields=["id"])

    def breaks(query):
        return check(shop, narrower, model("mirrored", query, ["mirror_base"])).breaks

    assert not breaks("select id from mirror_base") and not breaks("select * from mirror_base")
    assert breaks("insert into mirrored (id) select id from mirror_base") == {("mirror_base.name", "mirrored")}
