"""Histories in which a missing detail, another table's success or an empty table could hide a change."""

from functools import partial

import pytest

from tests.services.changes.asking import brief, briefs, causes, check, feed, hours, load, page, search
from tests.support.events import dataset, dataset_ref, define, facet, run_event, run_id, time, write


def typed(name, *types):
    """One type every ten hours."""
    return [define(name, fields={"x": kind}, at=10 * step) for step, kind in enumerate(types)]


def history():
    yield from typed("untyped", "INT", None, "TEXT")
    yield from typed("unsized", "DECIMAL(10,2)", "DECIMAL", "DECIMAL(10,0)")
    yield from typed("same", "INT", None, "INTEGER")

    runs = ["a+", "b+", "a-", "b+", "a-", "b-", "b+", "b+"]
    for at, (table, sign) in enumerate(runs):
        yield write("each_table", f"loaded_{table}", state="COMPLETE" if sign == "+" else "FAIL", at=at)
    for day, state in enumerate(["COMPLETE", "FAIL", "FAIL", "COMPLETE"], 1):
        yield write("each_day", f"events_2026010{day}", state=state, at=day)

    for how, at in (("TRUNCATE", 9), ("DROP", 3)):
        yield from typed(f"{how}_source", "INT", "TEXT")
        yield write(f"fill_{how}", how, {"x": f"{how}_source.x"}, at=1)
        yield write(f"read_{how}", f"after_{how}", {"x": f"{how}.x"}, at=2)
        yield define(how, lifecycle=how, at=at)
        yield write(f"fill_{how}", how, {"x": f"{how}_source.x"}, state="FAIL", at=11)

    yield from typed("former_source", "INT", "TEXT")
    yield write("former", "uploaded", {"x": "former_source.x"}, at=1)
    yield write("upload", "uploaded", lifecycle="OVERWRITE", at=7)

    yield from (define("rates", fields=["x"]), define("rates", lifecycle="DROP", at=9))
    yield write("convert", "converted", {"x": "plain.x"}, at=1)
    yield write("convert", "converted", {"x": ["plain.x", "rates.x"]}, state="FAIL", at=11)

    yield from (*typed("untried_source", "INT", "TEXT"), define("untried", fields=["x"]))
    yield write("try", "untried", {"x": "untried_source.x"}, state="START", run=run_id("try"), at=11)
    yield run_event("try", "FAIL", run=run_id("try"), at=12)

    for day in range(5):
        yield from (write(job, "shared", fields=[job], at=24 * day + at) for at, job in enumerate("ab"))
        yield write("prepare", "scratch", {"x": "same.x"}, at=24 * day)
        yield write("use", "used", {"x": "scratch.x"}, at=24 * day + 1)
        yield define("scratch", lifecycle="DROP", at=24 * day + 2)
    yield write("use", "used", state="FAIL", at=100)

    yield write("slow", "overtaken", state="START", run=run_id("slow"), at=1)
    yield from (write("slow", "overtaken", at=2), write("slow", "overtaken", state="FAIL", run=run_id("slow"), at=3))

    yield from (load("drain", "drained", rows=900 * (day < 10), at=24 * day) for day in range(26))
    for day in range(6):
        yield load("refill", "refilled", {"x": "same.x"}, lifecycle="TRUNCATE", rows=900 * (day < 5), at=24 * day)
        yield load("fetch", "fetched", lifecycle="TRUNCATE", rows=900 * (day < 5), at=24 * day)

    for how, rename in (("run", partial(write, "swap")), ("definition", define)):
        yield define(f"live_{how}", fields={"x": "INT", "fax": "TEXT"})
        for at, kind in ((30, "TEXT"), (40, "DATE"), (50, "BLOB")):
            yield define(f"built_{how}", fields={"x": kind}, lifecycle="CREATE", at=at)
            yield rename(f"staged_{how}", renamed_from=f"built_{how}", at=at + 1)
            yield rename(f"live_{how}", renamed_from=f"staged_{how}", at=at + 2)
        yield run_event("report", inputs=[dataset(f"live_{how}", fields={"note": "TEXT"})], at=35)

    yield from (*typed("interrupted", "INT"), define("interrupted", schema=facet(_deleted=True), at=10))
    yield define("interrupted", fields={"x": "TEXT"}, at=60)

    yield from (run_event(f"stuck_{job}", "FAIL", at=at) for job in range(3) for at in (job, 200))

    yield define("tested", fields=["x"], symlinks=["tested_alias"])
    for at, (name, success) in enumerate([("tested", False), ("tested_alias", False), ("tested", True)], 1):
        yield check(name, at, x=success)
    yield from (check("tested", 4, x=False), check("tested_alias", 5, x=True))


@pytest.fixture(scope="module")
def server(module_server):
    module_server.send(list(history())[::-1])
    return module_server


@pytest.mark.parametrize(
    ("name", "expected"),
    [("untyped", [("INT", "TEXT")]), ("unsized", [("DECIMAL(10,2)", "DECIMAL(10,0)")]), ("same", [])],
)
def test_a_schema_that_says_less_hides_no_change_of_type(server, name, expected):
    assert [(it["before"], it["after"]) for it in feed(server, name, 15)] == expected


def failures(server, name, start=None):
    found = feed(server, name, start, kinds=["RUN_FAILED"])
    return [(hours(it["time"]), it["count"], hours(it["endedAt"])) for it in found]


@pytest.mark.parametrize("start", [None, 3.5])
def test_a_job_of_several_tables_fails_and_recovers_for_each(server, start):
    assert failures(server, "loaded_a", start) == [(2, 2, None)]
    assert failures(server, "loaded_b", start) == [(5, 1, 6)]


def test_a_success_on_another_table_leaves_a_failure_standing(server):
    query = "query($namespace: String!, $name: String!, $at: DateTime) { dataset(namespace: $namespace, name: $name) {"
    query += " health(at: $at) { lastWriteFailed } } }"
    found = [server.query(query, **dataset_ref(it), at=time(9))["dataset"]["health"] for it in ("loaded_a", "loaded_b")]
    assert found == [{"lastWriteFailed": True}, {"lastWriteFailed": False}]
    assert causes(server, "loaded_a", None, 9, 10) == ["RUN_FAILED loaded_a"]


def test_tables_named_after_their_day_share_a_streak(server):
    assert failures(server, "events_20260102") == [(2, 2, 4)]


@pytest.mark.parametrize("how", ["TRUNCATE", "DROP"])
def test_the_search_crosses_a_table_that_was_not_filled_again(server, how):
    assert f"TYPE_CHANGED {how}_source.x" in causes(server, f"after_{how}", "x", 5, 20)


def test_it_does_not_cross_one_that_was_filled_from_elsewhere(server):
    assert "TYPE_CHANGED former_source.x" not in causes(server, "uploaded", "x", 5, 20)


def test_an_input_that_only_a_failed_run_read_is_searched(server):
    found = [(brief(it["change"]), it["certain"]) for it in search(server, "converted", "x", 5, 20)["causes"]]
    assert found == [("DATASET_DROPPED rates", False), ("RUN_FAILED converted", True)]


def test_a_declared_table_that_was_never_written_is_a_blind_spot(server):
    found = search(server, "untried", "x", 5, 20)
    assert [brief(it["change"]) for it in found["causes"]] == ["TYPE_CHANGED untried_source.x", "RUN_FAILED untried"]
    assert found["blindSpots"] == [{"kind": "ONLY_FAILED_RUNS", "dataset": {"name": "untried"}}]


@pytest.mark.parametrize("text", ["loaded_B failed", " DB  loaded_b ", "each_table loaded_b"])
def test_the_text_is_words_in_any_order_as_in_every_list(server, text):
    assert [brief(it) for it in feed(server, end=20, text=text)] == ["RUN_FAILED loaded_b"]


def test_schemas_that_writers_state_in_turn_stop_being_changes(server):
    assert [hours(it["time"]) for it in feed(server, "shared", kinds=["FIELD_REMOVED"])] == [1, 24, 25, 48]


def test_the_drops_of_a_scratch_table_are_one_slight_change(server):
    found = search(server, "used", "x", 30, 110)["causes"]
    assert [(brief(it["change"]), it["change"]["count"]) for it in found] == [
        ("RUN_FAILED used", 1),
        ("DATASET_DROPPED scratch", 5),
    ]


@pytest.mark.parametrize("start", [None, 1.5, 2.5])
def test_a_failure_that_a_success_overtook_is_listed_and_does_not_end_before_it_happens(server, start):
    assert failures(server, "overtaken", start) == [(3, 1, 3)]


def test_a_level_that_lasts_is_not_said_to_be_put_right(server):
    (cause,) = search(server, "drained", None, 200, 24 * 25 + 1)["causes"]
    assert cause["reason"].endswith("It now counts as usual.")


@pytest.mark.parametrize("name", ["live_run", "live_definition"])
def test_a_table_that_is_swapped_by_renames_has_the_changes_of_its_schema(server, name):
    found = feed(server, name, kinds=["FIELD_ADDED", "FIELD_REMOVED", "TYPE_CHANGED"])
    assert sorted((hours(it["time"]), it["field"]["name"], it["before"], it["after"]) for it in found) == [
        (32, "fax", "TEXT", None),
        (32, "x", "INT", "TEXT"),
        (35, "note", None, "TEXT"),
        (42, "note", "TEXT", None),
        (42, "x", "TEXT", "DATE"),
        (52, "x", "DATE", "BLOB"),
    ]


def test_the_feed_of_everything_has_types_that_came_by_a_rename_or_after_no_schema(server):
    assert briefs(feed(server, None, 52, 61, kinds=["TYPE_CHANGED"])) == [
        "TYPE_CHANGED interrupted.x",
        "TYPE_CHANGED live_definition.x",
        "TYPE_CHANGED live_run.x",
    ]


@pytest.mark.parametrize("name", ["refilled", "fetched"])
def test_a_run_that_truncates_and_fills_is_a_write(server, name):
    assert [(hours(it["time"]), it["after"]) for it in feed(server, name, kinds=["VOLUME_CHANGED"])] == [(120, "0")]


def test_pages_go_on_among_the_changes_that_began_before_the_window(server):
    jobs, after = [], None
    for _ in range(3):
        found = page(server, None, 199, 201, kinds=["RUN_FAILED"], first=1, after=after)
        jobs, after = jobs + [it["job"]["name"] for it in found["items"]], found["next"]
    assert (jobs, after) == (["stuck_2", "stuck_1", "stuck_0"], None)


def test_an_assertion_is_the_same_under_every_name_of_its_dataset(server):
    every = feed(server, "tested", kinds=["ASSERTION_FAILED"])
    assert [(hours(it["time"]), it["count"], hours(it["endedAt"])) for it in every] == [(1, 2, 3), (4, 1, 5)]
    assert feed(server, "tested", 1.5, kinds=["ASSERTION_FAILED"]) == every
    assert feed(server, "tested", 3.5, kinds=["ASSERTION_FAILED"]) == every[1:]
    assert causes(server, "tested", "x", 6, 7) == []
