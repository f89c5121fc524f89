"""The writer's notes on a run, which repeated runs keep in short, come back whole."""

from tests.ops.helpers import assert_equals_a_clean_replay, storage_of
from tests.support import events as ol
from tests.support import questions as ask


def test_a_late_event_meets_the_same_run_after_a_restart(make_server):
    def event(hour, state="COMPLETE", *, at, **facets):
        facets |= ol.under(f"dag{hour}", "root") | {"gone": ol.facet(_deleted=True)}
        return ol.write("load", "b", {"x": "a.x"}, state=state, run=f"r{hour}", at=at, run_facets=facets)

    server = make_server()
    odd = {"errorMessage": ol.facet(message="$t0 ${t1} $$ [1234567890123456]")}
    server.send(event(hour, at=hour, own=ol.facet(hour=hour), **odd) for hour in range(1, 6))
    server.stop()
    server = make_server(data_dir=server.settings.data_dir)
    server.send([event(4, "START", at=3.5, own=ol.facet(hour=0), early=ol.facet(a=1)), event(5, "FAIL", at=6)])
    runs = {it["runId"]: it for it in ask.runs(server, "runId: id state error facets parent { id } root { id }")}
    assert (runs["r4"]["state"], runs["r5"]["state"]) == ("COMPLETE", "FAIL")
    assert runs["r4"]["facets"].keys() == {"own", "early", "parent", "errorMessage"}
    assert (runs["r4"]["facets"]["own"]["hour"], runs["r4"]["error"]) == (4, odd["errorMessage"]["message"])
    assert (runs["r4"]["parent"], runs["r4"]["root"]) == ({"id": ol.run_id("dag4")}, {"id": ol.run_id("root")})
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))


def test_repeated_runs_share_one_template(neo4j_database, start_server):
    server = start_server(**neo4j_database.settings)
    server.send(ol.write("load", "b", {"x": "a.x"}, at=hour, run_facets=ol.under(hour)) for hour in range(10))
    found = (
        "MATCH (run:Run) WHERE size(run.lineageClaims) < 120 RETURN count(DISTINCT run.lineageTemplate) AS templates"
    )
    assert neo4j_database.cypher(f"{found}, count(*) AS runs") == [{"templates": 1, "runs": 9}]
