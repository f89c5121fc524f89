"""Traces through tables that were dropped or truncated."""

import random

from tests.services.access import asking
from tests.services.lineage.examples import check_examples
from tests.support import events as ol
from tests.support.questions import dataset_lineage, hops, label, lineage, reached

TABLE = ol.facet(datasetType="TABLE")


def copy(source, target, at, job=None, **details):
    return ol.write(job or f"{source} to {target}", target, {"x": f"{source}.x"}, at=at, **details)


def empty(name, at, how="DROP"):
    return ol.write(f"empty {name}", name, lifecycle=how, at=at)


def datasets(server, name, direction="BACKWARD", **when):
    return {node["dataset"]["name"] for node in dataset_lineage(server, name, direction, **when)["nodes"]} - {name}


def a_dropped_table(server):
    yield [ol.write("load", "tmp", {"x": "raw.x", "y": "raw.y"}, at=1), copy("tmp", "mart", 2), empty("tmp", 3)]
    assert hops(server, "mart.x") == hops(server, "mart.x", causal=True) == {"tmp.x": 1, "raw.x": 2}
    assert (
        hops(server, "raw.x", "FORWARD") == hops(server, "raw.x", "FORWARD", causal=True) == {"tmp.x": 1, "mart.x": 2}
    )
    assert asking.paths(server, "raw.x", "mart.x") == [[("raw.x", "tmp.x"), ("tmp.x", "mart.x")]]
    assert datasets(server, "mart") == {"tmp", "raw"}
    assert datasets(server, "raw", "FORWARD") == {"tmp", "mart"}
    assert reached(server, "tmp.x", "BOTH") == {"mart.x"}
    assert [notice["code"] for notice in lineage(server, "tmp.x")["notices"]] == ["OUTSIDE_WINDOW"]
    assert reached(server, "raw.y", "FORWARD") == set()
    assert asking.paths(server, "raw.x", "tmp.x") == []
    diff = server.query(
        """query($field: FieldRef!, $at: DateTime) {
          lineageDiff(field: $field, before: {at: $at}) { added { direct } removed { direct } } }""",
        field=ol.field_ref("mart.x"),
        at=ol.time(2.5),
    )
    assert diff["lineageDiff"] == {"added": [], "removed": []}


def two_scratch_tables_that_serve_several_marts(server):
    yield [
        *(copy(f"origin{i}", "first", 10 * i, "fill", lifecycle="TRUNCATE") for i in range(3)),
        *(copy("first", "second", 10 * i + 1, lifecycle="TRUNCATE") for i in range(3)),
        *(copy("second", f"mart{i}", 10 * i + 2) for i in range(3)),
    ]
    for i in range(3):
        assert hops(server, f"mart{i}.x") == {"second.x": 1, "first.x": 2, f"origin{i}.x": 3}
        assert hops(server, f"origin{i}.x", "FORWARD") == {"first.x": 1, "second.x": 2, f"mart{i}.x": 3}
        assert datasets(server, f"origin{i}", "FORWARD") == {"first", "second", f"mart{i}"}
    assert reached(server, "first.x", "BOTH") == {"origin2.x", "second.x", "mart0.x", "mart1.x", "mart2.x"}
    assert reached(server, "mart0.x", at=10.5) == {"second.x", "first.x", "origin0.x"}
    assert reached(server, "origin0.x", "FORWARD", at=10.5) == {"first.x", "second.x", "mart0.x"}


def which_readers_see_the_old_rows(server):
    stream = {"jobType": ol.facet(processingType="STREAMING", integration="FLINK")}
    yield [
        copy("old", "stage", 1),
        ol.define("view", {"x": "stage.x"}, at=1),
        copy("stage", "streamed", 2, state="START", job_facets=stream),
        *(copy("stage", "cleans_up", at, state=state, run="c") for state, at in (("START", 2), ("COMPLETE", 4))),
        *(copy("stage", "refills", at, state=state, run="r") for state, at in (("START", 2), ("COMPLETE", 7))),
        empty("stage", 3, "TRUNCATE"),
        copy("stage", "too_late", 5),
        copy("new", "stage", 6),
    ]
    assert reached(server, "old.x", "FORWARD") == {"stage.x", "cleans_up.x"}
    assert reached(server, "new.x", "FORWARD") == {"stage.x", "view.x", "streamed.x", "refills.x", "too_late.x"}
    assert reached(server, "too_late.x", at=5.5) == {"stage.x"}


def a_drop_under_another_name(server):
    yield [copy("bronze", "table", 1, symlinks=["folder"]), copy("table", "gold", 2), empty("folder", 3, "TRUNCATE")]
    assert "bronze.x" in reached(server, "gold.x")
    assert "gold.x" in reached(server, "bronze.x", "FORWARD")


def a_staging_table_that_a_rename_filled(server):
    yield [
        copy("a", "work", 1, "build"),
        ol.write("move", "ready", renamed_from="work", at=2),
        copy("ready", "report", 3),
        empty("ready", 4),
        copy("b", "work", 5, "build"),
    ]
    assert reached(server, "report.x") == {"ready.x", "a.x"}
    assert reached(server, "a.x", "FORWARD") == {"ready.x", "report.x"}
    assert reached(server, "b.x", "FORWARD") == {"work.x"}


def tags_and_exposures(server):
    clear = ol.grant("clerk", visible=["x"])
    yield [
        ol.define("people", fields=["x"], tags=[*ol.grant("clerk", masked=["x"]), ol.tag("pii", field="x")]),
        *(ol.define(name, fields=["x"], tags=clear) for name in ("scratch", "leak", "harmless")),
        copy("people", "scratch", 1),
        copy("scratch", "leak", 2),
        copy("weather", "scratch", 3, lifecycle="TRUNCATE"),
        copy("scratch", "harmless", 4),
    ]
    assert asking.tagged(server, "pii") == {"people.x": {None}, "leak.x": {"people.x"}}
    found = {("clerk", "people.x", "leak.x"): ("DOWNSTREAM", [("people.x", "scratch.x"), ("scratch.x", "leak.x")])}
    assert asking.exposures(server, role="clerk") == asking.exposures(server, dataset=ol.dataset_ref("leak")) == found


def a_table_that_is_reloaded_alike_stays_one_origin(server):
    yield [
        ol.define("guarded", fields=["x"], tags=ol.grant("temp", masked=["x"])),
        ol.define("open", fields=["x"], tags=ol.grant("temp", visible=["x"])),
        *(ol.write("extract", "landing", fields=["x"], lifecycle="TRUNCATE", at=at) for at in (1, 3, 5)),
        copy("landing", "guarded", 2),
        copy("landing", "open", 4),
    ]
    assert list(asking.exposures(server, role="temp")) == [("temp", "guarded.x", "open.x")]


def an_approximate_write_into_a_dropped_table(server):
    guess = {"duckdb_acl": ol.facet(approximate=True)}
    yield [copy("exact", "rough", 1, run_facets=guess), copy("rough", "result", 2), empty("rough", 3)]
    for answer in (lineage(server, "result.x"), lineage(server, "exact.x", "FORWARD")):
        assert [notice["code"] for notice in answer["notices"]] == ["APPROXIMATE"]


def test_examples(server):
    check_examples(
        server,
        a_dropped_table,
        two_scratch_tables_that_serve_several_marts,
        which_readers_see_the_old_rows,
        a_drop_under_another_name,
        a_staging_table_that_a_rename_filled,
        tags_and_exposures,
        a_table_that_is_reloaded_alike_stays_one_origin,
        an_approximate_write_into_a_dropped_table,
    )


def history(chance, tables, marts):
    """Nothing empties a mart, so whatever a mart comes from must lead to it."""
    for at in range(40):
        kind, table = chance.random(), chance.choice(tables[2:])
        source, job = chance.choice(tables), f"job {chance.randrange(3)}"
        if kind < 0.2:
            yield empty(table, at, chance.choice(["DROP", "TRUNCATE"]))
        elif kind < 0.4:
            yield copy(source, chance.choice(marts), at, job)
        elif kind < 0.46:
            yield ol.define(table, {"x": f"{source}.x"}, at=at)
        elif kind < 0.54:
            yield ol.define(table, {"x": f"{source}.x"}, at=at, producer=ol.ACL_PRODUCER, datasetType=TABLE)
        elif kind < 0.6:
            yield ol.write(job, table, renamed_from=chance.choice(tables[2:]), at=at)
        elif kind < 0.7:
            yield copy(source, table, at, job, state="START", run=f"run {at}")
            yield ol.run_event(job, run=f"run {at}", at=at + 2.5)
        else:
            yield copy(source, table, at, job, lifecycle=chance.choice([None, "TRUNCATE"]))


def test_forward_and_backward_agree_on_random_histories(embedded_server):
    server = embedded_server
    for seed in range(3):
        tables, marts = ([f"{kind}{i}_{seed}" for i in range(count)] for kind, count in (("t", 6), ("mart", 3)))
        server.send([ol.define(name, fields=["x"], at=-1) for name in (*tables, *marts)])
        server.send(list(history(random.Random(seed), tables, marts)))
        for at in (20.2, None):
            backward = {
                (it, f"{mart}.x", depth) for mart in marts for it, depth in hops(server, f"{mart}.x", at=at).items()
            }
            forward = {
                (f"{table}.x", label(node["field"]), node["depth"])
                for table in tables
                for node in lineage(server, f"{table}.x", "FORWARD", at=at)["nodes"]
            }
            assert {it for it in forward if it[1].startswith("mart")} == backward, (seed, at)
            assert {(it, mart) for mart in marts for it in datasets(server, mart, at=at)} == {
                (table, it) for table in tables for it in datasets(server, table, "FORWARD", at=at) if it in marts
            }, (seed, at)
