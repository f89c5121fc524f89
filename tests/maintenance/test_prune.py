import random

import pytest

from bench.soak.workload import HOT, some_events
from graph_lineage.maintenance.deployment import open_deployment
from graph_lineage.maintenance.prune import Pruning
from graph_lineage.model.time import parse_instant
from tests.ops.helpers import assert_equals_a_clean_replay, run, storage_of
from tests.support import events as ol
from tests.support import histories
from tests.support import questions as ask

CATALOGUE = """query ($window: Window!) {
  datasets { items { name facets grants { role since } fields { name type tags { key } } } }
  jobs { items { name facets latestRun { id } } }
  runs(window: $window, first: 1000) { items { runId: id state startedAt endedAt facets parent { id state } } }
}"""


def later_answers(server, fields, cutoff):
    times = [{}, {"at": cutoff}, {"at": cutoff + 7}, {"window": ol.window(cutoff)}]
    times.append({"window": ol.window(cutoff, cutoff + 3)})
    traces = [
        ask.lineage(server, field, direction, causal=causal, **when)
        for field in fields
        for when in times
        for direction, causal in [("BOTH", False), ("FORWARD", True), ("BACKWARD", True)]
    ]
    return [server.query(CATALOGUE, window=ol.window(cutoff)), *traces]


def prune(server, hours, *flags):
    result = run("prune", "--before", ol.time(hours), *storage_of(server), *flags)
    assert result.exit_code == 0, result.output
    return result.stdout


def nightly(nights, **details):
    return [ol.write("load", "b", {"x": "a.x"}, at=24 * night, run=f"night{night}", **details) for night in nights]


def run_ids(server):
    return {it["runId"] for it in ask.runs(server, "runId: id")}


@pytest.mark.parametrize("engine", ["neo4j", pytest.param("embedded", marks=pytest.mark.slow)])
def test_old_runs_go_and_no_later_answer_changes(make_server):
    server, fields = make_server(), [f"{name}.amount" for name in HOT[:2]]
    server.send(some_events(900))
    before, runs = later_answers(server, fields, 60), len(run_ids(server))
    server.stop()
    planned = prune(server, 60, "--dry-run")
    assert prune(server, 60) == planned.replace("Would remove", "Removed")
    assert prune(server, 60).startswith("Removed 0 runs")
    assert_equals_a_clean_replay(*storage_of(server))
    server = make_server(data_dir=server.settings.data_dir)
    assert later_answers(server, fields, 60) == before
    assert runs - len(run_ids(server)) == int(planned.split()[2]) > 50


@pytest.mark.parametrize("seed", [pytest.param(it, marks=[] if it == 6 else pytest.mark.slow) for it in range(1, 12)])
def test_random_histories_keep_their_later_answers(start_server, seed):
    """Every finished run is repeated at random times, so that there is plenty to prune among the drops and views.

    Seed 6 has a table that only failed runs wrote.
    """
    chance, events = random.Random(seed), histories.lineage_history(seed, "db")
    ends = [event for event in events if event.get("eventType") in ("COMPLETE", "FAIL") and event["outputs"]]
    for number in range(150):
        events.append(
            chance.choice(ends) | {"run": {"runId": f"r{number}"}, "eventTime": ol.time(chance.uniform(0, 140))}
        )
    server, cutoff = start_server(), chance.randrange(80, 130)
    fields = [f"{name}.x" for name in histories.DATASETS]
    server.send(events)
    before = later_answers(server, fields, cutoff)
    server.stop()
    assert not prune(server, cutoff).startswith("Removed 0")
    assert_equals_a_clean_replay(*storage_of(server))
    assert later_answers(start_server(data_dir=server.settings.data_dir), fields, cutoff) == before


def test_what_stays(start_server):
    parent = {"parent": {"run": {"runId": "night3"}, "job": {"namespace": ol.JOBS, "name": "load"}}}
    events = [
        *nightly(range(8)),
        *nightly([2], tags=ol.grant("analyst", visible=["x"])),
        ol.write("load", "b", {"x": "a.x"}, state="START", at=30, run="unfinished"),
        ol.run_event("report", at=500, run="recent", run_facets=parent),
    ]
    server = start_server()
    server.send(events)
    server.stop()
    assert "Removed 4 runs" in prune(server, 400)
    kept = run_ids(start_server(data_dir=server.settings.data_dir))
    assert kept == {"night0", "night7", "night2", "night3", "unfinished", "recent"}


@pytest.mark.parametrize(
    "rename",
    [
        [ol.write("move", "final", renamed_from="tmp", at=4)],
        [ol.define("final", renamed_from="tmp", at=4)],
        [ol.define("tmp", symlinks=["path"]), ol.write("move", "final", renamed_from="path", at=4)],
    ],
)
def test_what_was_in_force_at_a_rename_stays(start_server, rename):
    sources = {0: "good", 1: "good", 2: "bad", 3: "good", 5: "bad", 6: "good", 7: "other"}
    loads = [ol.write("load", "tmp", {"x": f"{source}.x"}, at=at) for at, source in sources.items()]
    server = start_server()
    server.send([*loads, *rename, ol.run_event("report", at=500)])
    server.stop()
    assert "Removed 1 run" in prune(server, 400)
    assert ask.reached(start_server(data_dir=server.settings.data_dir), "final.x") == {"good.x"}


def test_what_decides_the_writes_in_force_stays(start_server):
    shared = [("b", "OVERWRITE"), ("a", None), ("b", "OVERWRITE"), ("a", None), ("b", "OVERWRITE")]
    siblings = [("east", 0), ("west", 0), ("east", 1), ("east", 2), ("west", 2), ("west", 1)]
    server, fields = start_server(), ["shared.x", "siblings.x", "mart.x"]
    server.send(
        [
            *(ol.write(job, "shared", {"x": f"{job}.x"}, lifecycle=how, at=at) for at, (job, how) in enumerate(shared)),
            *(
                ol.write("load", "siblings", {"x": f"{it}.x"}, run_facets=ol.under(day), at=at)
                for at, (it, day) in enumerate(siblings)
            ),
            *(
                ol.write("stage", "tmp", {"x": f"{it}.x"}, lifecycle="TRUNCATE", at=at)
                for at, it in enumerate("pqpqpqppp")
            ),
            ol.write("merge", "mart", {"x": "tmp.x"}, at=3.5),
            ol.run_event("report", at=500),
        ]
    )
    server.stop()
    assert not prune(server, 400).startswith("Removed 0")
    server = start_server(data_dir=server.settings.data_dir)
    assert [ask.reached(server, it) for it in fields] == [{"a.x", "b.x"}, {"east.x", "west.x"}, {"tmp.x", "q.x"}]


def test_lineage_that_was_read_from_the_sql_of_a_start_stays(start_server):
    events, names = [], {"inputs": ["a"], "outputs": ["b"]}
    for night, column in enumerate("xxxyyyxxx"):
        sql = {"sql": ol.facet(query=f"INSERT INTO b (z) SELECT {column} FROM a")}
        events.append(ol.run_event("load", "START", run=f"night{night}", at=24 * night, job_facets=sql, **names))
        events.append(ol.run_event("load", run=f"night{night}", at=24 * night + 1))
    server = start_server()
    server.send([*events, ol.run_event("report", at=500)])
    server.stop()
    for _ in range(2):
        prune(server, 400)
        assert_equals_a_clean_replay(*storage_of(server))
    server = start_server(data_dir=server.settings.data_dir)
    assert ask.reached(server, "b.z") == {"a.x"}
    assert ask.reached(server, "b.z", window=ol.window()) == {"a.x", "a.y"}
    assert len(run_ids(server)) < 10


@pytest.mark.parametrize("engine", ["neo4j"])
def test_events_that_arrive_during_a_prune_are_kept_whole(server):
    def plan(night):
        return {"plan": ol.facet(text=f"{night} " * 2000)}

    server.send([event for night in range(6) for event in nightly([night], run_facets=plan(night))])
    with open_deployment(server.settings) as deployment:
        pruning = Pruning(deployment, parse_instant(ol.time(400)))
        assert pruning.plan().runs == 3
        server.send([ol.run_event("load", "OTHER", run="night1", at=500), *nightly([30], run_facets=plan(2))])
        assert pruning.carry_out() == (2, 2)
    server.send(nightly([31], run_facets=plan(3)))
    assert {it["runId"]: it["facets"] for it in ask.runs(server, "runId: id facets")}["night31"] == plan(3)
    assert run_ids(server) == {f"night{night}" for night in (0, 1, 4, 5, 30, 31)}
    assert_equals_a_clean_replay(*storage_of(server))


def test_a_time_in_the_future_is_refused(tmp_path):
    assert "is in the future" in run("prune", "--before", "2999-01-01", "--data-dir", tmp_path).stderr
