"""One history with a change of every kind, each on datasets of its own, sent in a shuffled order."""

from random import Random

import pytest

from tests.services.changes.asking import brief, briefs, check, feed, hours, load, page, sql
from tests.support.events import dataset_ref, define, facet, grant, run_event, source, time, write

END = 24 * 40
WEEKEND = (2, 3)
"""The days from the first, a Thursday."""


def history():
    yield define("people", fields={"id": "INT", "age": "INT", "home": {"city": "TEXT", "zip": "INT"}, "fax": "TEXT"})
    yield define("people", fields={"id": "integer", "AGE": "TEXT", "home": {"city": "TEXT"}, "job": {"a": "X"}}, at=5)

    yield write("copy", "s3_path", fields={"a": "INT"}, at=1)
    yield write("copy", "s3_path", fields={"a": "DATE"}, at=2)
    yield write("copy", "s3_path", fields={"a": "DATE"}, symlinks=["aliased"], at=30)

    for at, columns in enumerate([{"x": "a.x", "y": "a.y"}] * 2 + [{"x": "b.x", "y": "a.y", "z": "a.z"}]):
        yield write("derive", "derived", columns, at=at, keys=["a.k"] if at < 2 else ["a.j"])
    yield write("blind", "opaque", inputs=["a"], at=1)
    yield write("blind", "opaque", inputs=["a", "b"], at=2)
    for at in range(0, 6, 2):
        yield write("empty", "refilled", lifecycle="TRUNCATE", at=at)
        yield write("fill", "refilled", {"x": "a.x"}, at=at + 1)

    for at, rate in enumerate(["0.2", "0.2", "0.3"]):
        query = f"INSERT INTO taxed SELECT x * {rate} AS tax, y FROM a WHERE day = '2026-01-0{at + 1}' -- run {at}"
        yield write("tax", "taxed", {"tax": "a.x", "y": "a.y"}, job_facets=sql(query), at=at)
    for at, condition in enumerate(["x > 0", "x > 1"]):
        yield define("viewed", {"x": "a.x"}, sql=facet(query=f"SELECT x FROM a WHERE {condition}"), at=at)

    yield from (write("make", "gone", {"x": "a.x"}, at=1), define("gone", lifecycle="DROP", at=2))
    yield from (write("remake", "replaced", {"x": "a.x"}, at=at) for at in (1, 2.01))
    yield define("replaced", lifecycle="DROP", at=2)
    yield from (write("old", "before", {"x": "a.x"}, at=1), write("move", "after", renamed_from="before", at=2))

    for at, state in enumerate(["COMPLETE", "FAIL", "FAIL", "ABORT", "COMPLETE", "FAIL"]):
        error = {"errorMessage": facet(message="disk full\nat line 3", programmingLanguage="sql")}
        outputs = ["flaky", "flaky_too"] if state == "COMPLETE" else []
        yield run_event("flake", state, outputs=outputs, run_facets=error if state == "FAIL" else None, at=at)
    yield run_event("orphan", "FAIL", at=7)
    yield from (check("tested", at, id=at not in (1, 2), table=at != 3) for at in range(5))

    for day in range(40):
        rows = 500 if day % 7 in WEEKEND else 10_000 + day * 20
        yield load("weekly", "rhythmic", rows=500 if day in (26, 27) else rows, at=24 * day + 3)
        yield check("measured", 24 * day, rows=7 if day == 20 else 900)
        if day % 7 not in WEEKEND and day not in (20, 21):
            yield write("workdays", "office", at=24 * day + 3)

    hidden = grant("analyst", visible=["id"], masked=["ssn"])
    yield define("staff", fields=["id", "ssn"], tags=hidden)
    yield define("export", fields=["tax_id"], tags=grant("analyst", visible=["tax_id"]))
    yield write("leak", "export", {"tax_id": source("staff.ssn")}, at=4)
    yield define("export", fields=["tax_id"], tags=grant("analyst", masked=["tax_id"]), at=6)


@pytest.fixture(scope="module")
def server(module_server):
    events = list(history())
    Random(1).shuffle(events)
    module_server.send(events)
    return module_server


@pytest.fixture(scope="module")
def whole(server):
    return feed(server, end=END)


def test_fields_that_come_go_or_change_type_and_not_their_spelling(server):
    found = {brief(each): (each["before"], each["after"]) for each in feed(server, "people")}
    assert found == {
        "TYPE_CHANGED people.AGE": ("INT", "TEXT"),
        "FIELD_REMOVED people.fax": ("TEXT", None),
        "FIELD_REMOVED people.home.zip": ("INT", None),
        "FIELD_ADDED people.job": (None, "struct"),
    }


@pytest.mark.parametrize(("start", "end", "count"), [(5, 6, 4), (4, 5, 0), (5.001, None, 0), (5, 5, 0), (None, 6, 4)])
def test_a_window_holds_its_start_and_not_its_end(server, start, end, count):
    assert len(feed(server, "people", start, end)) == count


def test_every_name_of_a_dataset_has_its_changes(server):
    assert feed(server, "aliased") == feed(server, "s3_path")
    assert briefs(feed(server, "aliased")) == ["TYPE_CHANGED aliased.a"]


def test_lineage_changes_by_field_by_keys_and_by_inputs(server):
    assert sorted(each["message"] for name in ("derived", "opaque", "refilled") for each in feed(server, name)) == [
        "The rows of derived now depend on a.j instead of a.k.",
        "derived.x now comes from b.x instead of a.x.",
        "opaque now also comes from b.",
    ]


def test_sql_changes_and_the_dates_of_a_run_do_not(server):
    (run,), (view,) = feed(server, "taxed"), feed(server, "viewed")
    assert (run["message"], hours(run["time"])) == ("The job tax writes taxed with other SQL, in tax.", 2)
    assert (view["kind"], view["before"][-5:], view["after"][-5:]) == ("SQL_CHANGED", "x > 0", "x > 1")


def test_a_drop_and_a_rename_and_not_a_replacement(server):
    found = feed(server, kinds=["DATASET_DROPPED"])
    assert sorted(each["message"] for each in found) == ["before was renamed to after.", "gone was dropped."]


def test_failures_in_a_row_are_one_change_on_each_output(server):
    found = feed(server, "flaky_too")
    assert [(hours(it["time"]), it["count"], hours(it["lastTime"]), hours(it["endedAt"])) for it in found] == [
        (1, 3, 3, 4),
        (5, 1, 5, None),
    ]
    assert found[0]["message"] == "The job flake failed 3 times in a row: disk full."
    assert [it["id"] for it in feed(server, "flaky")] == [it["id"] for it in found]
    assert briefs(feed(server, kinds=["RUN_FAILED"])) == ["RUN_FAILED", "RUN_FAILED flaky", "RUN_FAILED flaky"]


def test_a_repeat_has_one_id_in_every_window_and_is_counted_up_to_its_end(server):
    whole = feed(server, "flaky")[0]
    for name in ("flaky", None):
        (part,) = feed(server, name, 1.5, 2.5, kinds=["RUN_FAILED"])
        assert part == whole | {"count": 2, "lastTime": part["lastTime"], "endedAt": None, "message": part["message"]}
    assert feed(server, "flaky", 3.5, 4.5) == []


def test_each_assertion_has_its_own_streak(server):
    found = [(brief(it), it["count"], hours(it["endedAt"])) for it in feed(server, "tested")]
    assert found == [("ASSERTION_FAILED tested.id", 2, 3), ("ASSERTION_FAILED tested", 1, 4)]
    assert feed(server, None, 2, 3, kinds=["ASSERTION_FAILED"])[0]["id"] == feed(server, "tested")[0]["id"]


def test_a_weekend_is_usual_and_a_tuesday_like_one_is_not(server):
    (odd,) = feed(server, "rhythmic", end=END)
    assert (odd["kind"], hours(odd["time"]), odd["after"], odd["count"]) == ("VOLUME_CHANGED", 24 * 26 + 3, "500", 2)
    assert feed(server, "rhythmic", 24 * 27, END) == [odd]


def test_the_row_count_of_a_quality_check_is_a_volume(server):
    assert [(it["kind"], it["before"], it["after"]) for it in feed(server, "measured")] == [
        ("VOLUME_CHANGED", "900", "7")
    ]


def test_a_job_of_workdays_is_overdue_on_a_workday_only(server):
    (late,) = feed(server, "office", end=END)
    assert (late["kind"], hours(late["time"]), hours(late["endedAt"])) == ("OVERDUE", 24 * 20 + 15, 24 * 22 + 3)
    assert [it["id"] for it in feed(server, None, 24 * 21, 24 * 21 + 1)] == [late["id"]]


def test_grants_and_exposures(server):
    found = [(hours(it["time"]), brief(it), it["role"]) for it in feed(server, "export")]
    assert sorted(found) == [
        (4, "EXPOSURE_OPENED export.tax_id", "analyst"),
        (6, "EXPOSURE_CLOSED export.tax_id", "analyst"),
        (6, "GRANT_CHANGED export", "analyst"),
    ]
    assert feed(server, "staff") == feed(server, kinds=["EXPOSURE_OPENED", "EXPOSURE_CLOSED"]) != []


@pytest.mark.parametrize(("start", "end"), [(2, 5), (24 * 20, 24 * 21), (24 * 26, 24 * 26 + 4), (24 * 27, END)])
def test_a_change_does_not_depend_on_the_window(server, whole, start, end):
    def reaches_in(change):
        last = hours(change["endedAt"] or time(END)) if change["kind"] == "OVERDUE" else hours(change["lastTime"])
        return hours(change["time"]) < end and last >= start

    found = [each["id"] for each in page(server, None, start, end)["items"][::-1]]
    assert found == [each["id"] for each in whole if reaches_in(each)] != []


def test_pages_add_up_to_the_whole_and_text_filters_it(server, whole):
    paged, after = [], None
    while True:
        found = page(server, end=END, first=12, after=after)
        paged += found["items"]
        if not (after := found["next"]):
            break
    assert paged[::-1] == whole
    assert page(server, end=END, first=0, counted=True) == {"items": [], "next": None, "totalCount": len(whole)}
    assert len({each["id"] for each in whole}) == len(whole) > 20
    assert briefs(feed(server, text="HOME.z")) == ["FIELD_REMOVED people.home.zip"]


def test_health_is_what_had_not_been_put_right(server):
    def marks(name, at):
        query = """query($namespace: String!, $name: String!, $at: DateTime) {
          dataset(namespace: $namespace, name: $name) {
          health(at: $at) { ok lastWriteFailed failingAssertions overdue oddVolume } } }"""
        found = server.query(query, **dataset_ref(name), at=at and time(at))["dataset"]["health"]
        return [mark for mark, value in found.items() if value]

    assert [marks("flaky", at) for at in (0.5, 1, 3.5, 4, None)] == [
        ["ok"], ["lastWriteFailed"], ["lastWriteFailed"], ["ok"], ["lastWriteFailed"],
    ]  # fmt: skip
    assert [marks("tested", at) for at in (2.5, 9)] == [["failingAssertions"], ["ok"]]
    assert [marks("rhythmic", 24 * day + 9) for day in (25, 27, 28)] == [["ok"], ["oddVolume"], ["ok"]]
    assert [marks("office", 24 * day + 9) for day in (17, 21, 22)] == [["ok"], ["overdue"], ["ok"]]
