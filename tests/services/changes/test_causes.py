import pytest

from tests.services.changes.asking import brief, causes, check, load, search, sql
from tests.support.events import dataset_ref, define, facet, grant, run_event, write


def retype(name, field="x", at=10, **others):
    yield define(name, fields={field: "INT", **others}, at=0)
    yield define(name, fields={field: "TEXT", **others}, at=at)


def history():
    yield from retype("idle_source")
    yield write("idle", "idle", {"x": "idle_source.x"}, at=1)

    yield from retype("never_source")
    yield write("never", "never", inputs=["never_source"], state="FAIL", at=11)
    yield write("after_never", "after_never", {"x": "never.x"}, at=1)

    yield from (*retype("old_source"), *retype("new_source", at=6))
    yield write("switch", "switched", {"x": "old_source.x"}, at=1)
    yield write("switch", "switched", {"x": "new_source.x"}, at=8)

    for at, kind in ((0, "INT"), (10, "TEXT")):
        yield define("nested", fields={"home": {"zip": kind, "floor": kind}, "other": kind}, at=at)
    yield write("unnest", "flat", {"zip": "nested.home.zip", "home": "nested.home"}, at=1)

    yield from retype("unknown_source", y="INT")
    yield write("opaque", "opaque", inputs=["unknown_source"], fields=["z"], at=1)
    yield write("after_opaque", "after_opaque", {"z": "opaque.z"}, at=2)

    yield from retype("moved_source")
    yield write("stage", "temporary", {"x": "moved_source.x"}, at=1)
    yield write("swap", "final", renamed_from="temporary", at=7)

    yield from retype("path", at=9)
    yield define("path", symlinks=["table"], at=1)
    yield write("by_alias", "by_alias", {"x": "table.x"}, at=1)

    for at, rate in ((1, 2), (10, 3)):
        query = f"SELECT x * {rate} AS tax, y FROM plain"
        yield write("tax", "taxed", {"tax": "plain.x", "y": "plain.y"}, job_facets=sql(query), at=at)
    yield check("taxed", 11, tax=False)

    yield from (write("keyed", "keyed", {"x": "plain.x"}, keys=["keys.x"], at=1), *retype("keys"))

    for day in range(12):
        state = "FAIL" if day >= 10 else "COMPLETE"
        yield load("a", "a", {"x": "top.x"}, rows=900, state=state, at=24 * day)
        yield load("b", "b", {"x": "a.x"}, rows=0 if day >= 10 else 900, at=24 * day + 1)
        if day < 10:
            yield write("c", "c", at=24 * day)
        yield load("d", "d", inputs=["c"], rows=0 if day >= 10 else 900, at=24 * day + 1)
    yield from (define("top", fields=["x", "y"]), define("top", fields=["y"], at=230))

    yield from (run_event("broken", "FAIL", outputs=["stale"], at=2), write("read", "reader", {"x": "stale.x"}, at=1))

    yield from (*retype("counted"), run_event("count_load", "FAIL", outputs=["counted"], at=9))
    yield write("count", "counts", {"x": "counted.x", "n": []}, at=1)

    yield from (run_event("once", "FAIL", outputs=["redone"], at=2), write("again", "redone", at=3))

    yield write("fill", "filled", {"y": "plain.y"}, fields=["x", "y"], at=1)
    yield write("fill", "filled", {"x": "plain.x", "y": "plain.y"}, fields=["x", "y"], at=9)

    shop = ("acl://prod", "shop.orders")
    for at, state in ((0, "CREATE"), (10, "DROP")):
        source = ("acl://prod", "shop")
        yield define(source, at=at, lifecycle=state, datasetType=facet(datasetType="SOURCE"))
    yield define(shop, fields=["x"], tags=grant("loader", visible=["x"]), at=0.5)
    yield define(shop, fields=["x"], tags=grant("loader", masked=["x"]), at=9)
    yield write("fetch", "fetched", {"x": (shop, "x")}, at=1)


@pytest.fixture(scope="module")
def server(module_server):
    module_server.send(list(history())[::-1])
    return module_server


@pytest.mark.parametrize(
    ("name", "field", "expected"),
    [
        ("idle", "x", ["TYPE_CHANGED idle_source.x"]),
        ("after_never", "x", ["TYPE_CHANGED never_source.x", "RUN_FAILED never"]),
        ("switched", "x", ["TYPE_CHANGED new_source.x", "LINEAGE_CHANGED switched.x"]),
        ("flat", "zip", ["TYPE_CHANGED nested.home.zip"]),
        ("final", "x", ["TYPE_CHANGED moved_source.x"]),
        ("by_alias", "X", ["TYPE_CHANGED table.x"]),
        ("taxed", "tax", ["SQL_CHANGED taxed", "ASSERTION_FAILED taxed.tax"]),
        ("taxed", "y", []),
        ("keyed", "x", ["TYPE_CHANGED keys.x"]),
        ("counts", "n", ["RUN_FAILED counted"]),
        ("redone", None, []),
        ("filled", "x", ["LINEAGE_CHANGED filled.x"]),
        ("reader", "x", ["RUN_FAILED stale"]),
        ("fetched", None, ["SOURCE_DETACHED shop.orders", "GRANT_CHANGED shop.orders"]),
    ],
)
def test_what_can_bear_on_a_field(server, name, field, expected):
    assert causes(server, name, field, 5, 20) == expected


def test_a_struct_is_borne_on_by_each_child(server):
    found = sorted(causes(server, "flat", None, 5))
    assert found == ["TYPE_CHANGED nested.home.floor", "TYPE_CHANGED nested.home.zip"]


def test_the_window_bounds_the_causes(server):
    assert [len(causes(server, "idle", "x", *span)) for span in ((10, 11), (5, 10), (10.5, None), (None, None))] == [
        1, 0, 0, 1,
    ]  # fmt: skip


def test_missing_column_lineage_is_crossed_and_admitted(server):
    found = search(server, "after_opaque", "z", 5)
    assert [(brief(it["change"]), it["certain"]) for it in found["causes"]] == [
        ("TYPE_CHANGED unknown_source.x", False)
    ]
    assert found["blindSpots"] == [{"kind": "NO_COLUMN_LINEAGE", "dataset": {"name": "opaque"}}]
    assert not found["complete"]
    assert search(server, "idle", "x", 5)["complete"]


def test_a_cause_ranks_above_its_effects(server):
    found = search(server, "b", "x", 200, 24 * 12)["causes"]
    listed = [brief(each["change"]) for each in found]
    assert listed == ["FIELD_REMOVED top.x", "RUN_FAILED a", "VOLUME_CHANGED b", "OVERDUE a"]
    assert [len(each["effectOf"]) for each in found] == [0, 1, 2, 2]
    assert causes(server, "d", None, 200, 24 * 12) == ["OVERDUE c", "VOLUME_CHANGED d"]


def test_an_unknown_field_is_named(server):
    query = 'query($in: DatasetRef!) { rootCauses(dataset: $in, field: "nope", window: {}) { depth } }'
    assert "has no field 'nope'" in server.errors(query, **{"in": dataset_ref("idle")})[0]["message"]


def test_a_change_of_several_datasets_explains_what_follows_any_of_them(embedded_server):
    source = facet(datasetType="SOURCE")
    steps = [("erp.raw", "erp.clean"), ("erp.clean", "erp.report")]
    embedded_server.send(
        [
            define("erp", lifecycle="CREATE", datasetType=source),
            *(write(output, output, {"x": (("db", name), "x")}, at=1) for name, output in steps),
            define("erp", lifecycle="DROP", datasetType=source, at=10),
            write("erp.clean", "erp.clean", inputs=["erp.raw"], state="FAIL", at=11),
        ]
    )
    detached, failed = search(embedded_server, "erp.report", "x", 5, 20)["causes"]
    assert (detached["change"]["kind"], failed["change"]["kind"]) == ("SOURCE_DETACHED", "RUN_FAILED")
    assert failed["effectOf"] == [{"id": detached["change"]["id"]}]
