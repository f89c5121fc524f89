"""The public client, against real servers."""

import subprocess
import sys
import warnings
from datetime import date, timedelta

import networkx as nx
import pandas as pd
import pytest

from graph_lineage import Client, LineageError
from graph_lineage.client import DEFAULT_URL, BadInput, IncompleteAnswer, NotFound, changes, exposures
from graph_lineage.settings import Settings
from tests.support import events as ol
from tests.support import pages
from tests.support.servers import ThreadedServer

pytestmark = pytest.mark.filterwarnings("error::graph_lineage.client.IncompleteAnswer")
PEOPLE = ["id", "email", "phone"]
EVENTS = [
    ol.define("people", fields=PEOPLE, tags=ol.grant("analyst", visible=["id"], masked=["email"])),
    ol.write("copy", "list", {"mail": "people.email", "tel": "people.phone"}, at=1),
    ol.define("list", fields=["mail", "tel"], tags=ol.grant("analyst", visible=["mail", "tel"]), at=2),
    ol.write("fill", "raw", {"n": "source.n"}, at=1),
    ol.write("sum", "report", {"n": ol.source("raw.n", "AGGREGATION")}, at=24),
    ol.write("opaque", "sheet", inputs=["report"], fields=["n"], at=25),
    ol.write("fill", "raw", {"n": "source.n"}, state="FAIL", at=30),
    ol.define(("other", "report"), fields=["x"]),
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with ThreadedServer(Settings(data_dir=tmp_path_factory.mktemp("client"))) as server, Client(server.url) as client:
        assert client.send_events(EVENTS).accepted == len(EVENTS)
        yield client


def test_importing_it_does_not_load_the_server():
    heavy = "neo4j ladybug starlette strawberry uvicorn sqlglot graph_lineage.server graph_lineage.graph"
    program = f"import sys; from graph_lineage import Client; print(set({heavy.split()}) & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


def test_the_notebook_of_the_manual_runs(demo_server):
    [block] = pages.blocks(pages.ROOT / "docs/python.md")
    cells = {}
    with pytest.warns(IncompleteAnswer):
        exec(block.text.replace(DEFAULT_URL, demo_server.url), cells)
    cells["client"].close()
    assert len(cells["edges"]) == cells["graph"].number_of_edges() > 1
    assert all(origin.endswith("email") for origin in cells["origins"])
    assert cells["matrix"].loc["email", "analyst"] == "MASKED"
    assert cells["leaks"]["analyst"] > 0
    assert "GRANT_CHANGED" in set(cells["changes"]["kind"])
    assert len(cells["causes"]) > 0


def test_a_trace_is_rows_for_pandas_and_networkx(client):
    trace = client.trace("report", "n", namespace="db")
    assert trace.complete
    assert pd.DataFrame(trace)[["source", "target", "job", "kinds"]].values.tolist() == [
        ["db/raw:n", "db/report:n", "sum", ("AGGREGATION",)],
        ["db/source:n", "db/raw:n", "fill", ("IDENTITY",)],
    ]
    assert nx.shortest_path_length(nx.DiGraph(trace.edge_list), "db/source:n", "db/report:n") == 2
    assert [(node.id, node.depth) for node in trace.nodes] == [("db/report:n", 0), ("db/raw:n", 1), ("db/source:n", 2)]
    assert [edge.target for edge in client.trace("raw", direction="forward")] == ["db/report", "db/sheet"]


@pytest.mark.parametrize(
    ("times", "edges"),
    [
        ({"at": date(2026, 1, 1)}, 0),
        ({"at": ol.START + timedelta(hours=24)}, 2),
        ({"at": timedelta(hours=1)}, 2),
        ({"since": "2026-01-02", "until": "2026-01-02T01:00:00"}, 1),
    ],
)
def test_times_come_in_several_forms(client, times, edges):
    assert len(client.trace("report", "n", namespace="db", **times)) == edges


def test_an_incomplete_answer_warns_unless_the_caller_cut_it(client):
    with pytest.warns(IncompleteAnswer, match="blind_spots") as caught:
        trace = client.trace("sheet", "n")
    assert caught[0].filename == __file__
    assert [(it.kind, it.dataset, it.job) for it in trace.blind_spots] == [("NO_COLUMN_LINEAGE", "sheet", "opaque")]
    with pytest.warns(IncompleteAnswer, match="cut at its limit"):
        client.trace("report", "n", namespace="db", limit=2)
    with pytest.warns(IncompleteAnswer, match="No role tags"):
        assert not client.visibility("raw").complete
    assert not client.trace("report", "n", namespace="db", depth=1).complete


def test_visibility_has_a_row_for_each_reader(client):
    assert [(it.field, it.role, it.visibility) for it in client.visibility("people")] == [
        ("id", "analyst", "VISIBLE"),
        ("email", "analyst", "MASKED"),
    ]
    assert client.visibility("people", "phone") == []


def test_it_fetches_every_page(client, monkeypatch):
    whole = client.exposures(), client.changes()
    monkeypatch.setattr(exposures, "LARGEST_PAGE", 1)
    monkeypatch.setattr(changes, "_PAGE", 1)
    assert (client.exposures(), client.changes()) == whole
    assert {(it.restricted_field, it.exposed_field, it.jobs) for it in whole[0]} == {
        ("email", "mail", ("copy",)),
        ("phone", "tel", ("copy",)),
    }
    assert len(whole[1]) > 1


def test_changes_and_their_causes(client):
    [failure] = client.changes("raw", kinds="run_failed")
    assert (failure.job, failure.time) == ("fill", ol.START + timedelta(hours=30))
    [cause] = client.root_causes("report", "n", namespace="db", since=ol.time(26), until=ol.time(40))
    assert (cause.id, cause.path) == (failure.id, ("db/raw:n", "db/report:n"))


def test_a_check_stores_nothing(client):
    with warnings.catch_warnings(action="ignore", category=IncompleteAnswer):
        report = client.check(ol.define("people", fields=["id", "phone"]))
    assert not report.passed
    assert pd.DataFrame(report.breaks)[["field", "needed_by"]].values.tolist() == [["email", "list"]]
    assert len(client.visibility("people", "email")) == 1


@pytest.mark.parametrize(
    ("ask", "error", "message"),
    [
        (lambda it: it.trace("peple", "id"), NotFound, "no dataset is named peple"),
        (lambda it: it.trace("report"), BadInput, "choose one with namespace=: db, other"),
        (lambda it: it.trace("raw", direction="up"), BadInput, "backward, forward, both"),
        (lambda it: it.trace("raw", at="tuesday"), BadInput, "not a possible time"),
        (lambda it: it.exposures(role="analist"), NotFound, "analist"),
        (lambda it: it.changes(kinds=["RENAMED"]), BadInput, "ChangeKind"),
        (lambda it: it.send_events([{"eventTime": ol.START}]), BadInput, r"events\[0] is not JSON"),
        (lambda it: it.check(["{"]), BadInput, r"events\[0] is not JSON"),
        (lambda it: it.check([]), BadInput, "no events to check"),
        (lambda it: it.trace("raw", at=timedelta.max), BadInput, "days ago is not a possible time"),
    ],
)
def test_an_error_names_its_cause(client, ask, error, message):
    with pytest.raises(error, match=message) as caught:
        ask(client)
    assert isinstance(caught.value, LineageError)


def test_a_paged_query_needs_no_variables(client):
    query = "query($after: String) { page: datasets(first: 1, after: $after) { next totalCount } }"
    found = list(client.pages(query))
    assert len(found) == found[0]["totalCount"] > 1
