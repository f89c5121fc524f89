from tests.services.access import asking
from tests.support.events import define, facet, field_ref, run_event, run_id, source, time, window, write


def test_a_causal_trace_keeps_to_the_runs_of_the_time_asked_for(server):
    stream = {"jobType": facet(processingType="STREAMING", integration="FLINK")}
    server.send(
        [
            *(write("second", "c", {"x": "b.x"}, at=hour) for hour in (1, 8)),
            *(write("first", "b", {"x": "a.x"}, at=hour) for hour in (2, 9)),
            write("stream", "live", {"x": "b.x"}, state="START", job_facets=stream, at=0),
            run_event("slow", "START", run=run_id("slow"), at=0),
            write("slow", "d", {"x": "b.x"}, run=run_id("slow"), at=2),
            define("view", {"x": "c.x"}),
        ]
    )
    early = {"a.x", "b.x", "d.x", "live.x"}
    assert asking.causal(server, "a.x", "FORWARD").keys() == early | {"c.x", "view.x"}
    assert asking.causal(server, "a.x", "FORWARD", at=time(5)).keys() == early
    assert asking.causal(server, "a.x", "FORWARD", window=window(0, 8)).keys() == early
    assert asking.causal(server, "a.x", "FORWARD", window=window(3)).keys() == {"a.x", "b.x", "live.x"}
    assert asking.causal(server, "view.x", "BACKWARD", window=window(3)).keys() == {"view.x", "c.x", "b.x"}
    assert asking.causal(server, "b.x", "BOTH", window=window(3)).keys() == {"a.x", "b.x", "c.x", "live.x", "view.x"}


def test_a_few_paths_come_out_of_a_trillion(embedded_server):
    both = {layer: [f"t{layer - 1}.a", f"t{layer - 1}.b"] for layer in range(1, 42)}
    events = [define(f"t{layer}", {"a": sources, "b": sources}) for layer, sources in both.items()]
    embedded_server.send([*events, write("shortcut", "t41", {"a": "t0.a"})])
    found = asking.paths(embedded_server, "t0.a", "t41.a", first=50)
    assert [len(path) for path in found] == [1] + [41] * 49 and len(set(map(tuple, found))) == 50
    assert asking.paths(embedded_server, "t41.a", "t0.a") == []


def test_a_diff_names_what_was_added_removed_and_changed(embedded_server):
    embedded_server.send(
        [
            write("load", "out", {"x": ["in.kept", "in.old", "in.altered"]}, at=1),
            write("load", "out", {"x": ["in.kept", "in.new", source("in.altered", "AGGREGATION")]}, at=3),
        ]
    )
    query = """query($field: FieldRef!, $before: When!, $after: When) {
      lineageDiff(field: $field, before: $before, after: $after) {
        added { ...E } removed { ...E } changed { ...E } changedFrom { ...E } } }"""

    def diff(**times):
        answer = embedded_server.query(query + asking.EDGE, field=field_ref("out.x"), **times)["lineageDiff"]
        return [
            [(it["source"]["name"], it["transformations"][0]["subtype"]) for it in side] for side in answer.values()
        ]

    expected = [[("new", "IDENTITY")], [("old", "IDENTITY")], [("altered", "AGGREGATION")], [("altered", "IDENTITY")]]
    assert diff(before={"at": time(2)}) == expected
    assert diff(before={"window": window(0, 2)}, after={"window": window(2)}) == expected
    assert diff(before={"at": time(4)}) == [[], [], [], []]
    [error] = embedded_server.errors(
        query + asking.EDGE, field=field_ref("out.x"), before={"at": time(2), "window": {}}
    )
    assert "not both" in error["message"]
