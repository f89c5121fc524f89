"""Jobs and runs as they stood at a past instant."""

from tests.support.events import dataset_ref, facet, run_event, time, write


def tagged(team):
    return {"tags": facet(tags=[{"key": "team", "value": team}])}


EVENTS = [
    write("load", "old", {"x": "s.x"}, run="first", at=1, job_facets=tagged("red")),
    write("load", "new", {"x": "s.x"}, run="second", state="START", at=2),
    run_event("load", "FAIL", run="second", at=4, run_facets={"errorMessage": facet(message="disk full")}),
    write("load", "new", {"x": "s.x"}, run="third", at=5, job_facets=tagged("blue")),
    write("report", "report", {"x": "new.x"}, run="later", at=6),
]

JOBS = """query ($at: DateTime, $namespace: String) {
  jobs(at: $at, namespace: $namespace) {
    totalCount
    items { name tags(at: $at) { value } latestRun(at: $at) { id state(at: $at) endedAt(at: $at) error(at: $at) } }
  }
}"""

RUNS = """query ($at: DateTime, $state: RunState, $job: JobRef, $dataset: DatasetRef) {
  runs(at: $at, state: $state, job: $job, dataset: $dataset) { totalCount items { id } }
}"""


def test_jobs_and_runs_are_as_they_stood_at_an_instant(server):
    server.send(EVENTS)

    running = {"id": "second", "state": "RUNNING", "endedAt": None, "error": None}
    then = {"totalCount": 1, "items": [{"name": "load", "tags": [{"value": "red"}], "latestRun": running}]}
    for namespace in (None, "etl"):
        assert server.query(JOBS, at=time(3), namespace=namespace)["jobs"] == then
    failed = server.query(JOBS, at=time(4))["jobs"]["items"][0]["latestRun"]
    assert (failed["state"], failed["error"], failed["endedAt"][:19]) == ("FAIL", "disk full", time(4)[:19])
    now = server.query(JOBS)["jobs"]["items"]
    assert [(it["latestRun"]["id"], it["tags"]) for it in now] == [("third", [{"value": "blue"}]), ("later", [])]

    def ids(hour, state, **scope):
        page = server.query(RUNS, at=time(hour), state=state, **scope)["runs"]
        assert page["totalCount"] == len(page["items"])
        return [it["id"] for it in page["items"]]

    for scope in ({}, {"job": {"namespace": "etl", "name": "load"}}, {"dataset": dataset_ref("s")}):
        assert [ids(3, state, **scope) for state in ("RUNNING", "FAIL", "COMPLETE")] == [["second"], [], ["first"]]
        assert [ids(4, state, **scope) for state in ("RUNNING", "FAIL", None)] == [[], ["second"], ["second", "first"]]
