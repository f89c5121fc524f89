"""One table under many names, tables that only look alike, and an admin's last word."""

import json
import os
import random
from urllib.parse import quote

import pytest

from graph_lineage.graph.write import timeline
from tests.ops.helpers import assert_equals_a_clean_replay, storage_of
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.events import define, write
from tests.support.histories import in_parts, shuffled

S3, HIVE, SNOW, PG = "s3://lake", "hive://meta:9083", "snowflake://org-acct", "postgres://db:5432"
SEEDS = range(int(os.environ.get("GRAPH_LINEAGE_TEST_SEEDS", 1)))


def origins(server, dataset, **when):
    """Every case here starts from fields of the dataset `src`."""
    return {it.removeprefix("src.") for it in ask.reached(server, (dataset, "x"), **when) if it.startswith("src.")}


def groups(server, *datasets):
    """For each, the position of the first that is the same dataset."""
    ids = [ask.dataset(server, each, "id")["id"] for each in datasets]
    return [ids.index(each) for each in ids]


def decision(one, other, same, at):
    return define(one, at=at, graphLineage_identity=ol.dataset_ref(other) | {"same": same})


def mounted(source):
    points = [{"mountPoint": "/mnt/lake", "source": source}, {"mountPoint": "/", "source": "DatabricksRoot"}]
    return {"environment-properties": {"environment-properties": {"mountPoints": points}}}


def test_every_spelling_finds_the_dataset_and_is_listed(server):
    first, quoted, lower = (SNOW, "DW.S.T"), (f"{SNOW}.snowflakecomputing.com", '"DW"."S"."T"'), (SNOW, "dw.s.t")
    server.send(write("out", "b", {"x": (lower, '"X"')}, inputs=[quoted], at=2))
    server.send(write("in", first, {"x": "src.a"}, at=1))
    server.send(write("short", "c", {"x": ((SNOW, "s.t"), "x")}, inputs=[first], at=3))
    assert origins(server, "b") == origins(server, "c") == {"a"}
    shown = {"name": "DW.S.T", "aliases": [{"name": "dw.s.t"}, {"name": '"DW"."S"."T"'}]}
    for namespace, name in (first, quoted, lower, (SNOW, "s.t"), (SNOW, "Dw.s.T")):
        assert ask.dataset(server, (namespace, name), "name aliases { name }") == shown
        route = f"/api/v1/namespaces/{quote(namespace, safe='')}/datasets/{quote(name, safe='')}"
        assert server.http.get(route).json()["name"] == "DW.S.T"
        assert server.http.get("/api/v1/lineage", params={"nodeId": f"dataset:{namespace}:{name}"}).is_success
        assert "src.a" in server.cli("lineage", name, "x").stdout


def test_letter_case_and_abbreviations_join_only_what_is_certain(server):
    def acl(name, table):
        return define(("acl://prod", name), {"x": ((PG, table), "x")}, producer=ol.ACL_PRODUCER)

    tables = ["d.s.Orders", "d.s.Items", "d.s.items", "e.s.Orders"]
    server.send([acl("c.Orders", "D.S.ORDERS"), acl("c.items", "d.s.ITEMS")])
    server.send(write(name, (PG, name), {"x": f"src.{place}"}) for place, name in enumerate(tables))
    server.send(write(name, (SNOW, name), {"x": f"src.{it}"}) for name, it in (("link", "a"), ("LINK", "b")))
    assert groups(server, (SNOW, "link"), (SNOW, "LINK")) == [0, 0]
    both = [(PG, "d.s.Orders"), (PG, "e.s.Orders"), (SNOW, "link"), (SNOW, "LINK")]
    server.send(write("both", "u", {"x": ((PG, "s.Orders"), "x")}, inputs=both))
    assert [origins(server, it) for it in ((SNOW, "link"), (SNOW, "LINK"), "u")] == [{"a"}, {"b"}, set()]
    assert ask.dataset(server, (SNOW, "Link"), "id") is None
    assert (origins(server, ("acl://prod", "c.orders")), origins(server, ("acl://prod", "c.items"))) == ({"0"}, {"2"})
    assert ask.dataset(server, ("acl://prod", "C.ORDERS"), "name aliases { name }") == {
        "name": "c.Orders",
        "aliases": [],
    }


def test_partitions_are_their_table_and_stay_on_the_run(server):
    def partition(day, rows):
        counted = {"outputFacets": {"outputStatistics": ol.facet(rowCount=rows)}}
        return ol.dataset((S3, f"t/dt={day}"), {"x": "src.a"}, lifecycle="OVERWRITE") | counted

    events = [
        write("old", (S3, "t/dt=0/*.parquet"), {"x": "src.old"}, at=0),
        ol.run_event("load", inputs=["src"], outputs=[partition(1, 5), partition(2, 7)], at=1),
        write("tidy", (S3, "t/dt=1"), lifecycle="DROP", at=2),
        write("read", "u", {"x": ((S3, "t/2026/a.json"), "x")}, inputs=[(S3, "t/_delta_log")], at=3),
        *(
            write(it, (S3, f"e/type={it}"), {"x": f"src.{it}"}, symlinks=[(HIVE, f"web.{it}")])
            for it in ("tap", "view")
        ),
    ]
    server.send(events)
    assert origins(server, "u") == origins(server, (S3, "t/dt=1")) == {"old", "a"}
    assert ask.dataset(server, (S3, "t/2026/a.json"), "name dropped") == {"name": "t", "dropped": False}
    assert "src.old" in server.cli("lineage", "t/dt=2", "x").stdout
    assert origins(server, (HIVE, "web.tap")) == origins(server, (S3, "e/type=tap")) == {"tap"}
    written = [
        it for it in server.service.engine.read("admin/relationships_between", {"low": "", "high": "z"})
        if it[0] == "WROTE_TO" and it[3].get("rows")
    ]  # fmt: skip
    assert [(it[3]["partition"], it[3]["rows"]) for it in written] == [("dt=1, dt=2", 12)]


def test_a_mounted_path_is_its_storage_address_in_that_workspace(server):
    path = ("dbfs", "/mnt/lake/t")
    server.send(write("load", path, {"x": "src.dev"}, run_facets=mounted("s3a://dev/base/"), at=1))
    server.send(write("near", ("dbfs", "/mnt/lakes/t"), {"x": "src.near"}, run_facets=mounted("s3a://dev/base/")))
    assert origins(server, path) == origins(server, ("s3://dev", "base/t")) == {"dev"}
    assert ask.dataset(server, ("dbfs", "/mnt/lakes/t"), "aliases { name }") == {"aliases": []}
    server.send(write("load", path, {"x": "src.dev"}, run_facets=mounted("s3://prod"), at=2))
    assert groups(server, ("s3://dev", "base/t"), ("s3://prod", "t"), path) == [0, 1, 2]


@pytest.mark.parametrize("order", [1, -1])
def test_a_symlink_holds_until_its_table_is_gone_and_a_name_is_used_again(server, order):
    def table(folder, name, at, origin=None, **details):
        columns = origin and {"x": f"src.{origin}"}
        return write(f"{folder} {name}", (S3, folder), columns, symlinks=[(HIVE, name)], at=at, **details)

    steps = [
        [table("slot", "hr.pay", 1, "pay"), table("f1", "db.tmp", 1, "a"), table("n", "db.n", 1, "n")],
        [
            table("m1", "db.m", 1, "m"),
            table("m2", "db.moved", 2, renamed_from=(HIVE, "db.m")),
            table("m3", "db.m", 3, "z"),
        ],
        [table("d1", "db.d", 1, "d1"), table("d1", "db.d", 2, lifecycle="DROP"), table("d2", "db.d", 3, "d2")],
        [table("p", "db.p", 1, "p"), table("both", "db.one", 1, "one"), table("both", "db.two", 2)],
        [
            write("drop", (HIVE, "hr.pay"), lifecycle="DROP", at=2),
            table("f1", "db.a", 2, renamed_from=(HIVE, "db.tmp")),
            *(table(it, f"db.{it}", 2, lifecycle="DROP") for it in "np"),
        ],
        [
            write(
                "web", ("s3a://lake", "/slot"), {"x": "src.web"}, symlinks=[(HIVE, "web.pay")], lifecycle="CREATE", at=3
            ),
            table("f2", "db.tmp", 3, "b", lifecycle="CREATE"),
            table("n", "db.n", 3, "n", lifecycle="CREATE"),
            write("files", (S3, "p"), {"x": "src.files"}, at=3),
        ],
    ]
    for events in steps[::order]:
        server.send(events)
    names = ["hr.pay", "web.pay", "db.a", "db.tmp", "db.n", "db.p", "db.one", "db.two"]
    folders = [(S3, it) for it in ("slot", "f1", "f2", "n", "p")]
    assert groups(server, *((HIVE, it) for it in names), *folders) == [0, 1, 2, 3, 4, 5, 6, 6, 1, 2, 3, 4, 12]
    assert [it for it in names if ask.dataset(server, (HIVE, it), "dropped")["dropped"]] == ["hr.pay", "db.p"]
    assert [origins(server, (HIVE, it)) for it in names[1:5]] == [{"web"}, {"a"}, {"b"}, {"n"}]
    assert origins(server, (HIVE, "db.moved")) == {"m"}
    assert (origins(server, (HIVE, "db.d"), window={}), origins(server, (S3, "d1"), at=1)) == ({"d2"}, {"d1"})


def test_an_admin_undoes_a_wrong_symlink_and_the_latest_decision_wins(server):
    grants = ol.grant("analyst", visible=["x"])
    server.send([define("right", fields=["x"], tags=grants), write("a", "right", {"x": "src.a"}, symlinks=["path"])])
    server.send(write("b", "wrong", {"x": "src.b"}, symlinks=["path"], at=1))
    assert (origins(server, "wrong"), ask.visibility(server, "wrong.x", ["analyst"])) == ({"a", "b"}, "VISIBLE")

    assert ask.names(json.loads(server.cli("separate", "wrong", "path").stdout)) == ["wrong", "path"]
    server.send(write("b", "wrong", {"x": "src.b"}, symlinks=["path"], at=2))
    assert (origins(server, "wrong"), origins(server, "path")) == ({"b"}, {"a"})
    assert [ask.visibility(server, f"{it}.x", ["analyst"]) for it in ("wrong", "path")] == ["UNKNOWN", "VISIBLE"]

    server.send(define((PG, "copy"), fields=["x"]))
    assert server.cli("join", "copy", "wrong", "--other-namespace", "db").exit_code == 0
    assert origins(server, (PG, "copy")) == {"b"}
    server.cli("join", "path", "wrong")
    assert origins(server, (PG, "copy")) == {"a", "b"}

    mutation = "mutation ($a: DatasetRef!, $b: DatasetRef!) { separateDatasets(one: $a, other: $b) { name } }"
    for other, message in (("path", "both names mean 'path'"), ("nowhere", "no dataset 'nowhere'")):
        assert message in server.errors(mutation, a=ol.dataset_ref("path"), b=ol.dataset_ref(other))[0]["message"]


def tangled_history(seed):
    chance = random.Random(seed)
    folders = [(S3, "f"), ("s3a://lake", "/f"), (S3, "g"), (S3, "g/dt=1"), ("dbfs", "/mnt/lake/g")]
    tables = [(HIVE, "db.t"), (HIVE, "DB.T"), (HIVE, "db.u"), (PG, "v"), (PG, "V")]
    names = folders + tables

    def event(at):
        own, other = chance.sample([chance.choice(folders), chance.choice(tables)], 2)
        details = {
            "symlinks": [other] if chance.random() < 0.4 else [],
            "lifecycle": chance.choice([None, None, "DROP", "DROP", "CREATE", "TRUNCATE"]),
            "renamed_from": chance.choice(names) if chance.random() < 0.1 else None,
            "fields": chance.choice([None, ["x"], ["x", "y"], ["x", "y"], ["x", "X"]]),
            "tags": chance.choice([None, None, ol.grant("analyst", visible=["x"]), [ol.tag("pii", field="x")]]),
            "producer": ol.ACL_PRODUCER if chance.random() < 0.1 else ol.PRODUCER,
            "at": at,
        }
        columns, kind = {"x": (chance.choice(names), "x"), "y": (chance.choice(names), "y")}, chance.random()
        if kind < 0.15:
            return decision(*chance.sample(names, 2), chance.random() < 0.3, at)
        if kind < 0.35:
            return define(own, columns, **details)
        mount = mounted(chance.choice([S3, S3, "s3://other"])) if chance.random() < 0.2 else None
        return write(chance.choice("ab"), own, columns, run=f"r{chance.random()}", run_facets=mount, **details)

    return [event(at // 2) for at in range(chance.choice([12, 24, 36]))]


@pytest.mark.parametrize("seed", SEEDS)
def test_joins_and_splits_in_any_order_leave_the_graph_that_one_batch_would(server, seed, monkeypatch):
    monkeypatch.setattr(timeline, "_MOST_ENTRIES", 4)
    for part in in_parts(shuffled(tangled_history(seed), seed), 10):
        server.send(part)
    assert server.status()["failedEvents"] == 0
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))
