"""Searching within a trace, and where a blind spot's data may come from."""

import pytest

from graph_lineage.settings import Settings
from tests.support.events import dataset_ref, field_ref, write
from tests.support.servers import ThreadedServer

FIELDS = """query($field: FieldRef!, $text: String! = "", $ids: [ID!], $first: Int! = 100) {
  found: fieldLineageSearch(field: $field, text: $text, ids: $ids, first: $first, direction: FORWARD) {
    matches totalCount nodes { hasMore field { id dataset { name } } }
    edges { source { dataset { name } } target { dataset { name } } } } }"""


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with ThreadedServer(Settings(data_dir=tmp_path_factory.mktemp("matches"))) as server:
        spokes = [write(f"job {n}", f"spoke{n}", {"x": "hub.x"}) for n in range(12)]
        onward = [write("a", "middle", {"x": "spoke3.x"}), write("b", "Report", {"x": ["middle.x", "spoke7.x"]})]
        server.send([*spokes, *onward, write("copy", "silent", inputs=["spoke1", "spoke2"])])
        yield server


def search(server, **given):
    found = server.query(FIELDS, field=field_ref("hub.x"), **given)["found"]
    names = {it["field"]["id"]: it["field"]["dataset"]["name"] for it in found["nodes"]}
    edges = [(it["source"]["dataset"]["name"], it["target"]["dataset"]["name"]) for it in found["edges"]]
    return found | {"names": [names[each] for each in found["matches"]], "edges": edges}


def test_a_match_comes_with_a_shortest_way_to_it(hub):
    found = search(hub, text=".X report")
    assert (found["names"], found["edges"]) == (["Report"], [("hub", "spoke7"), ("spoke7", "Report")])
    assert [it["hasMore"] for it in found["nodes"]] == [True, False, False]
    assert search(hub, ids=found["matches"]) == found


def test_the_total_counts_past_the_first(hub):
    found = search(hub, text="spoke1", first=2)
    assert (found["names"], found["totalCount"]) == (["spoke1", "spoke10"], 3)
    assert search(hub, text="hub")["totalCount"] == search(hub, ids=[])["totalCount"] == 0


def test_datasets_are_found_likewise(hub):
    query = """query($dataset: DatasetRef!) { datasetLineageSearch(dataset: $dataset, text: "midd", direction: BOTH) {
      edges { target { name } job { name } } } }"""
    edges = hub.query(query, dataset=dataset_ref("hub"))["datasetLineageSearch"]["edges"]
    assert [(it["target"]["name"], it["job"]["name"]) for it in edges] == [("spoke3", "job 3"), ("middle", "a")]


def test_a_blind_spot_names_the_datasets_that_it_leads_from(hub):
    query = """query($field: FieldRef!) { fieldLineage(field: $field, direction: FORWARD) {
      blindSpots { dataset { name } sources { name } } } }"""
    assert hub.query(query, field=field_ref("hub.x"))["fieldLineage"]["blindSpots"] == [
        {"dataset": {"name": "silent"}, "sources": [{"name": "spoke1"}, {"name": "spoke2"}]}
    ]
