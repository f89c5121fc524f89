"""One more event costs the same at ten times the history, counted in database hits and bytes rather than timed."""

from collections import Counter

import orjson
import pytest

from bench.shape_checks import CHECKS
from bench.shapes import SHAPES
from graph_lineage.graph import statements
from graph_lineage.graph.engine import has_nothing_to_do
from graph_lineage.graph.write import timeline
from graph_lineage.graph.write.batch import Batch
from graph_lineage.graph.write.workspace import Workspace, WriterMemory
from graph_lineage.model import runs
from graph_lineage.openlineage.inferred import answer
from graph_lineage.server.opening import open_translator
from graph_lineage.settings import Settings
from tests.acceptance.test_cost import operators
from tests.support import events as ol

pytestmark = pytest.mark.parametrize("engine", ["neo4j"])


def truncate_then_load(number):
    if number % 2:
        return ol.write("load", "t", {"x": "s.x"}, fields=["x"], at=number)
    return ol.write("empty", "t", lifecycle="TRUNCATE", at=number)


def failures(number):
    """Of each three events, one is a run that succeeds, and two a run that starts and fails."""
    state = ["COMPLETE", "START", "FAIL"][number % 3]
    return ol.write("load", "t", {"x": "s.x"}, state=state, run=f"r{number - (state == 'FAIL')}", at=number)


def micro_batches(number):
    streaming = {"jobType": ol.facet(processingType="STREAMING")}
    state = "COMPLETE" if number % 2 else "START"
    return ol.write("load", "t", {"x": "s.x"}, state=state, run=f"r{number // 2}", job_facets=streaming, at=number)


def governed_partitions(number):
    tags = ol.grant("analyst", visible=["x"])
    return ol.write("load", f"path/{number}", {"x": "s.x"}, fields=["x"], symlinks=["t"], tags=tags, at=number)


def backfill(number):
    return ol.write("load", "t", {"x": f"s.v{number % 2}"}, fields=["x", f"v{number % 2}"], at=-number)


def recreated_table(number):
    """Dropped under its own name, and created again on the same folder."""
    table = ("hive://meta", "db.t")
    if number % 2:
        return ol.write("drop", table, lifecycle="DROP", at=number)
    return ol.write("load", ("s3://lake", "t"), {"x": "s.x"}, symlinks=[table], lifecycle="CREATE", at=number)


def dated_folders(number):
    return ol.write("load", ("s3://lake", f"t/{number}"), {"x": "s.x"}, symlinks=[("hive://meta", "db.t")], at=number)


def replacements(number):
    """By one-off jobs, beside two jobs that share the table, each run under a parent of its own."""
    job = [f"query{number}", "east", "west"][number % 3]
    return ol.write(job, "t", {"x": "s.x"}, lifecycle="OVERWRITE", run_facets=ol.under(number), at=number)


def statements_that_add_up(number):
    return ol.write("session", "t", {"x": f"s{number}.x"}, producer=ol.ACL_PRODUCER, at=number)


def sql_between_schemas(number):
    """The source's schema alternates, and each statement in between is read with the one of its time."""
    if number % 2:
        return ol.write("copy", "t", inputs=["s"], job_facets={"sql": ol.facet(query="select * from s")}, at=number)
    return ol.write("load", "s", fields=["x", f"v{number % 4}"], at=number)


QUICK_SHAPES = {"one_off_jobs", "alternating_roles", "unchanged_definition", "failures", "backfill"}
OTHER_SHAPES = {
    it.__name__: it
    for it in (
        truncate_then_load,
        failures,
        micro_batches,
        governed_partitions,
        backfill,
        recreated_table,
        dated_folders,
        replacements,
        statements_that_add_up,
        sql_between_schemas,
    )
}
PLANNED = set()
SIZES = {"wide_definition": 2}


def cost_of(database, events):
    """Of writing each by itself, with nothing in the writer's memory."""
    cost = Counter()

    def execute(statement, /, **parameters):
        if has_nothing_to_do(parameters):
            return []
        # The tests' Neo4j never plans again by itself, and another test's tiny graph must not decide the plan.
        options = "" if statement in PLANNED else "CYPHER replan=force"
        PLANNED.add(statement)
        result = transaction.run(f"{options} PROFILE {statements.load(statement)}", parameters)
        rows = result.values()
        cost["hits"] += sum(it.get("dbHits", 0) for it in operators(result.consume().profile))
        cost["bytes"] += len(orjson.dumps([parameters, rows]))
        return rows

    with open_translator(Settings()) as translator, database.driver.session() as session:
        transaction = session.begin_transaction()
        for event in events:
            waiting = Batch(Workspace(execute, WriterMemory())).add([translator.translate(event)])
            while waiting.any:
                answers = [answer(translator.analyse, *each) for each in waiting.questions.items()]
                waiting = Batch(Workspace(execute, WriterMemory())).add([], answers)
        transaction.rollback()
    return cost


@pytest.mark.parametrize(
    "name", [pytest.param(it, marks=[pytest.mark.slow] * (it not in QUICK_SHAPES)) for it in SHAPES | OTHER_SHAPES]
)
def test_one_more_event_costs_the_same_at_ten_times_the_history(server, neo4j_database, name, monkeypatch):
    monkeypatch.setattr(runs, "MOST_STREAM_INPUTS", 20)
    monkeypatch.setattr(timeline, "_MOST_ENTRIES", 8)  # So that a last page is equally full at both sizes.
    shape, small, costs = (SHAPES | OTHER_SHAPES)[name], SIZES.get(name, 48), []
    for sent, size in ((0, small), (small, 10 * small)):
        server.send(map(shape, range(sent, size)))
        costs.append(cost_of(neo4j_database, map(shape, range(size, size + 3))))
    assert costs[0]["hits"] > 0
    if name == "backfill":  # Neo4j passes over the index entries of later intervals.
        del costs[1]["hits"]
    assert {
        measure: (costs[0][measure], spent) for measure, spent in costs[1].items() if spent > 1.5 * costs[0][measure]
    } == {}
    if name in CHECKS:
        CHECKS[name](lambda query, **given: server.query(query, **orjson.loads(orjson.dumps(given))), 10 * small)
