"""Equal edges of many jobs, and nodes with many neighbours."""

from graph_lineage.model.names import DatasetName
from graph_lineage.services.lineage.traces import trace_field
from graph_lineage.services.lineage.traversal import Reach
from graph_lineage.services.lineage.walker import Direction
from tests.support import events as ol
from tests.support.questions import label, lineage, names

_BEHIND = "jobCount jobs(first: 2) { name } runs(first: 2) { job { name } }"
_DATASETS = """query($dataset: DatasetRef!, $direction: Direction!, $limit: Int!) {
  datasetLineage(dataset: $dataset, direction: $direction, limit: $limit) {
    truncated nodes { dataset { name } } edges { job { name } %s } } }"""


def datasets(server, name, direction, limit):
    answer = server.query(_DATASETS % _BEHIND, dataset=ol.dataset_ref(name), direction=direction, limit=limit)
    return answer["datasetLineage"]


def test_many_one_off_jobs_are_one_edge_and_the_limit_bounds_the_rest(server):
    def described(i):
        return {"x": ol.source("raw.x", "TRANSFORMATION", description=f"x + {i}")}

    server.send(
        [
            *(ol.write(f"sql:{i}", "busy", {"x": "raw.x"}, at=i) for i in range(120)),
            *(ol.write("nightly", "busy", {"x": "raw.x"}, at=at) for at in (1, 2)),
            ol.write("hash", "busy", {"x": ol.source("raw.x", masking=True)}, at=1),
            *(ol.write(f"named {i}", "quiet", {"x": "raw.x"}, at=i) for i in range(10)),
            *(ol.write(f"query {i}", "varied", described(i), at=i) for i in range(30)),
        ]
    )
    answer = lineage(server, "busy.x", limit=2, edge_details=_BEHIND)
    edges = {edge["job"]["name"]: edge for edge in answer["edges"]}
    assert {name: edge["jobCount"] for name, edge in edges.items()} == {"sql:119": 120, "nightly": 1, "hash": 1}
    latest = edges["sql:119"]
    assert names(latest["jobs"]) == names(run["job"] for run in latest["runs"]) == ["sql:119", "sql:118"]
    assert answer["truncated"] is None
    assert [edge["jobCount"] for edge in datasets(server, "busy", "BACKWARD", 2)["edges"]] == [121, 1]
    assert len(lineage(server, "quiet.x", limit=2)["edges"]) == 10

    cut, whole = lineage(server, "varied.x", limit=2), lineage(server, "varied.x")
    assert (len(cut["edges"]), cut["truncated"], cut["nodes"][0]["hasMore"]) == (20, "LIMIT", True)
    assert (len(whole["edges"]), whole["truncated"]) == (30, None)


def test_a_small_limit_reads_few_of_many_neighbours(server):
    keyed = [ol.write("filter", f"filtered{i:03}", {"x": "other.x"}, keys=["hub.key"]) for i in range(110)]
    server.send(
        [
            ol.write("fill", "hub", {"x": "root.x", "key": "root.key"}),
            *(ol.write("read", f"reader{i:03}", {"x": "hub.x"}) for i in range(300)),
            ol.write("gather", "total", {"x": [f"reader{i:03}.x" for i in range(300)]}),
            *keyed,
            ol.write("copy", "last", {"x": "hub.key"}),
        ]
    )
    session = server.service.reader.session()
    trace = trace_field(
        session, session.dataset(DatasetName("db", "root")).field("x"), Reach(Direction.FORWARD, None, 4)
    )
    assert [field.label for field in trace.explored.depths] == ["root.x", "hub.x", "reader000.x", "reader001.x"]
    assert trace.walker.links.cut

    for when in ({}, {"window": {}}):
        answer = lineage(server, "total.x", limit=3, **when)
        assert (len(answer["nodes"]), answer["truncated"], answer["nodes"][0]["hasMore"]) == (3, "LIMIT", True)
    answer = datasets(server, "hub", "FORWARD", 3)
    assert names(node["dataset"] for node in answer["nodes"]) == ["hub", "filtered000", "filtered001"]
    # None of its first neighbours is a direct one.
    answer = lineage(server, "hub.key", "FORWARD", limit=5, indirect=False)
    assert ([label(node["field"]) for node in answer["nodes"]], answer["truncated"]) == (["hub.key", "last.x"], None)
