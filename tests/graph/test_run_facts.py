"""Each run keeps its own statistics, assertions and tags, and a failed one leaves the dataset's latest alone."""

import random

import pytest

from tests.ops.helpers import assert_equals_a_clean_replay, run, storage_of
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.histories import in_parts, shuffled

USE = "{ dataset { name } rowCount bytes partition facets }"
ASSERTIONS = "assertions { name kind dataset { name } field { name } column success severity expected actual }"


def written(rows, *, name="t", run, at, state="COMPLETE", **details):
    statistics = ol.facet(_deleted=True) if rows is None else ol.facet(rowCount=rows, size=10 * rows)
    output = ol.dataset(name, **details) | {"outputFacets": {"outputStatistics": statistics}}
    return ol.run_event("load", state, run=run, at=at, outputs=[output])


def checked(*assertions, run, at, state="COMPLETE", facet="dataQualityAssertions", place="inputFacets"):
    tested = ol.dataset("t") | {place: {facet: ol.facet(assertions=list(assertions))}}
    return ol.run_event("check", state, run=run, at=at, inputs=[tested])


def by_id(server, selection):
    return {each.pop("runId"): each for each in ask.runs(server, f"runId: id {selection}")}


def latest(server, facet, name="t"):
    return ask.dataset(server, name, "facets")["facets"].get(facet)


def test_a_run_has_its_own_figures_times_tags_children_and_stack_trace(server):
    partition = {"subset": ol.facet(inputCondition={"partitions": [{"identifier": "dt=1"}]})}
    metrics = {"dataQualityMetrics": ol.facet(rowCount=2**40, columnMetrics={"x": {"nullCount": 3}})}
    facets = {
        "nominalTime": ol.facet(nominalStartTime="2025-12-31T01:00:00+01:00", nominalEndTime="soon"),
        "errorMessage": ol.facet(message="no", stackTrace="at line 1\npassword=hunter2"),
        "tags": ol.facet(tags=[ol.tag("team", "sales"), ol.tag("backfill", "")]),
    }
    child = ol.run_event(
        "task",
        "FAIL",
        run="child",
        at=4,
        inputs=[ol.dataset("t") | {"inputFacets": partition | metrics}],
        run_facets=facets | ol.under("dag"),
        job_facets={"tags": ol.facet(tags=[ol.tag("tier", "1")])},
    )
    server.send([written(5, run="first", at=1, symlinks=["alias"]), written(7, run="second", at=2), child])
    server.send(ol.run_event("task", "START", run="child", at=3, run_facets={"tags": ol.facet(tags=[ol.tag("old")])}))
    server.send(ol.run_event("task", run="sibling", at=5, run_facets=ol.under("dag")))

    runs = by_id(server, f"reads {USE} writes {USE}")
    own = {"outputStatistics": ol.facet(rowCount=5, size=50)}
    assert runs["first"] == {
        "reads": [],
        "writes": [{"dataset": {"name": "alias"}, "rowCount": 5, "bytes": 50, "partition": None, "facets": own}],
    }
    assert runs["second"]["writes"][0]["rowCount"] == latest(server, "outputStatistics")["rowCount"] == 7
    [read] = runs["child"]["reads"]
    assert (read["rowCount"], read["partition"], read["facets"]) == (2**40, "dt=1", partition | metrics)
    assert latest(server, "dataQualityMetrics") is None

    family = "parent { childCount children { id } failed: children(state: FAIL) { id } one: children(first: 1) { id } }"
    tags = "tags { key value }"
    found = by_id(server, f"nominalStartTime nominalEndTime stackTrace {tags} job {{ {tags} }} {family}")["child"]
    assert found["stackTrace"].startswith("at line 1\n") and "hunter2" not in found.pop("stackTrace")
    only = [{"id": "child"}]
    assert found == {
        "nominalStartTime": "2025-12-31T00:00:00Z",
        "nominalEndTime": None,
        "tags": [{"key": "backfill", "value": None}, {"key": "team", "value": "sales"}],
        "job": {"tags": [{"key": "tier", "value": "1"}]},
        "parent": {"childCount": 2, "children": [*only, {"id": "sibling"}], "failed": only, "one": only},
    }


def test_a_failure_takes_back_what_its_run_had_reported(server):
    server.send([written(5, run="good", at=1), written(0, run="bad", at=2, state="START")])
    assert latest(server, "outputStatistics")["rowCount"] == 0
    server.send(ol.run_event("load", "FAIL", run="bad", at=3))
    server.send(written(1, run="bad", at=4))  # As Spark does after a FAIL.
    assert latest(server, "outputStatistics")["rowCount"] == 5
    assert by_id(server, "writes { rowCount }")["bad"] == {"writes": [{"rowCount": 1}]}
    server.send(ol.run_event("load", "START", run="bad", at=3.5))  # So it was tried again, with success.
    assert latest(server, "outputStatistics")["rowCount"] == 1
    server.send([ol.run_event("load", "ABORT", run=each, at=9) for each in ("good", "bad")])
    assert latest(server, "outputStatistics") is None


def test_assertions_in_each_form(server):
    dbt = {"assertion": "unique", "name": "unique_t_id", "column": '"ID"', "severity": "WARN", "expected": "0"}
    expectations = [
        {"expectationType": "expect_column_values_to_not_be_null", "success": False, "column": "id"},
        {"expectationType": "expect_column_max_to_be_between", "success": True, "columnId": "id + 1"},
    ]
    unreadable = [{"assertion": "skipped", "success": None}, {"success": True}, "text"]
    server.send(
        [
            ol.define("t", fields=["id"]),
            checked(dbt | {"success": True, "actual": "0"}, run="passed", at=1),
            checked(dbt | {"success": False, "actual": 3}, run="failed", at=2, state="FAIL", place="facets"),
            checked({"assertion": "rows", "success": "true"}, *unreadable, run="broken", at=3, state="FAIL"),
            checked(*expectations, run="expectations", at=4, facet="greatExpectations_assertions"),
        ]
    )
    runs = {name: each["assertions"] for name, each in by_id(server, ASSERTIONS).items()}
    shown = {"name": "unique_t_id", "kind": "unique", "dataset": {"name": "t"}, "field": {"name": "id"}}
    shown |= {"column": '"ID"', "severity": "warn", "expected": "0"}
    assert runs["passed"] == [shown | {"success": True, "actual": "0"}]
    assert runs["failed"] == [shown | {"success": False, "actual": "3"}]
    assert [(it["name"], it["field"], it["success"]) for it in (*runs["broken"], *runs["expectations"])] == [
        ("rows", None, True),
        ("expect_column_max_to_be_between", None, True),
        ("expect_column_values_to_not_be_null", {"name": "id"}, False),
    ]
    # The run failed because its test did, so that shows. The later run failed for another reason.
    assert [it["success"] for it in latest(server, "dataQualityAssertions")["assertions"]] == [False]


def history(seed):
    chance, events = random.Random(seed), []
    for number in range(24):
        states = chance.choice(["START", "START COMPLETE", "START FAIL", "FAIL COMPLETE", "RUNNING RUNNING COMPLETE"])
        for step, state in enumerate(states.split()):
            occasion = {"run": f"r{number}", "at": number // 2 + step, "state": state}
            if number % 3:
                event = written(chance.choice([None, *range(6)]), name=chance.choice("tu"), **occasion)
            else:
                tests = (
                    {"assertion": it, "success": chance.random() < 0.7} for it in chance.sample(range(number + 2), 2)
                )
                event = checked(*tests, **occasion)
            event["run"]["facets"] = {"tags": ol.facet(tags=[ol.tag("try", str(chance.randrange(number + 1)))])}
            events.append(event)
    return events


@pytest.mark.parametrize("seed", [1, *(pytest.param(it, marks=pytest.mark.slow) for it in range(2, 10))])
def test_any_order_gives_the_same_and_a_prune_keeps_it(make_server, seed):
    server, events = make_server(), history(seed)
    for part in in_parts(shuffled(events + events[::5], seed), 8):
        server.send(part)
    selection = f"state reads {USE} writes {USE} {ASSERTIONS} tags {{ value }}"
    runs, facets = by_id(server, selection), [ask.dataset(server, name, "facets") for name in "tu"]
    for name in "tu":
        stated = [
            (it["eventTime"], it["outputs"][0]["outputFacets"]["outputStatistics"].get("rowCount"))
            for it in events
            if it["outputs"] and it["outputs"][0]["name"] == name and runs[it["run"]["runId"]]["state"] != "FAIL"
        ]
        last = max(time for time, _ in stated)
        assert (latest(server, "outputStatistics", name) or {}).get("rowCount") in {n for at, n in stated if at == last}
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))

    assert run("prune", "--before", ol.time(30), *storage_of(server)).exit_code == 0
    assert_equals_a_clean_replay(*storage_of(server))
    server = make_server(data_dir=server.settings.data_dir)
    kept = by_id(server, selection)
    assert len(kept) < len(runs) and kept == {name: runs[name] for name in kept}
    assert [ask.dataset(server, name, "facets") for name in "tu"] == facets


def test_a_dataset_with_input_and_output_facets_keeps_both_and_the_figures_of_its_side(embedded_server):
    read, wrote = {"inputStatistics": ol.facet(rowCount=9, size=90)}, {"outputStatistics": ol.facet(rowCount=2)}
    merged = ol.dataset("t") | {"inputFacets": read, "outputFacets": wrote}
    for at, name in enumerate(["first", "repeat"]):
        embedded_server.send(ol.run_event("merge", run=name, at=at, inputs=[merged], outputs=[merged]))
    both = {"facets": read | wrote}
    expected = {"reads": [both | {"rowCount": 9, "bytes": 90}], "writes": [both | {"rowCount": 2, "bytes": None}]}
    use = "{ rowCount bytes facets }"
    assert by_id(embedded_server, f"reads {use} writes {use}") == {"first": expected, "repeat": expected}


def test_counts_and_a_partition_from_different_events_are_both_kept(server):
    whole, partition = ("s3://lake", "t"), ("s3://lake", "t/dt=1")
    counts = {"inputFacets": {"inputStatistics": ol.facet(rowCount=7)}}
    for name, order, size in (("in order", 1, 1), ("reversed", -1, 1), ("together", 1, 2)):
        started = ol.run_event(
            "load", "START", run=name, at=1, inputs=[ol.dataset(partition)], outputs=[ol.dataset(partition)]
        )
        ended = written(5, name=whole, run=name, at=2) | {"inputs": [ol.dataset(whole) | counts]}
        for part in in_parts([started, ended][::order], 2 // size):
            server.send(part)
            server.settle()
    expected = {"reads": [{"rowCount": 7, "partition": "dt=1"}], "writes": [{"rowCount": 5, "partition": "dt=1"}]}
    found = by_id(server, "reads { rowCount partition } writes { rowCount partition }")
    assert found == dict.fromkeys(("in order", "reversed", "together"), expected)


def test_a_last_event_that_only_names_the_partition_leaves_the_counts(embedded_server):
    partition = ("s3://lake", "t/dt=1")
    for name, order in (("in order", 1), ("reversed", -1)):
        counted = written(5, name=partition, run=name, at=1, state="RUNNING")
        for event in [counted, ol.write("load", partition, run=name, at=2)][::order]:
            embedded_server.send(event)
            embedded_server.settle()
    expected = {"writes": [{"rowCount": 5, "partition": "dt=1"}]}
    assert by_id(embedded_server, "writes { rowCount partition }") == {"in order": expected, "reversed": expected}
