from collections import Counter
from datetime import datetime

from graph_lineage.graph.read_pages import DatasetFilter, every_dataset
from graph_lineage.services.lineage.summaries import each_traced, traced_by_loading
from tests.support import events as ol
from tests.support.histories import lineage_history

COVERAGE = """{ lineageCoverage {
  namespace datasets derivedDatasets tracedDatasets derivedFields tracedFields inferredFields fieldCoverage
} }"""
DEPENDED_ON = """query ($namespace: String, $first: Int! = 10) {
  mostDependedOn(namespace: $namespace, first: $first) { field { name } dependentFields dependentDatasets }
}"""
FAILURES = """query ($window: Window, $first: Int! = 10) {
  failuresByJob(window: $window, first: $first) { job { name } runs failed aborted lastFailureAt }
}"""
RAW, PATH = ("lake", "raw"), ("s3", "/raw")


def rows(server, query, **variables):
    (found,) = server.query(query, **variables).values()
    return [tuple(cell["name"] if isinstance(cell, dict) else cell for cell in row.values()) for row in found]


def test_coverage_and_dependence_follow_the_current_lineage(server):
    assert rows(server, COVERAGE) == rows(server, DEPENDED_ON) == []
    nested = {"id": "INT", "home": ["city", "zip"], "loaded": "DATE"}
    server.send(
        [
            ol.define(PATH, fields=["id", "city", "key"], symlinks=[RAW]),
            ol.write(
                "a", "people", {"id": (RAW, "id"), "home.city": (PATH, "city")}, keys=[(RAW, "key")], fields=nested
            ),
            ol.write("b", "people", {"id": (PATH, "ID")}, fields=nested),
            ol.write("c", "pairs", {"left": (PATH, "id"), "right": (RAW, "id")}),
            ol.write("d", "opaque", inputs=["people"], fields=["x", "y"]),
            ol.write("e", "gone", {"id": (RAW, "id")}),
            ol.define("gone", lifecycle="DROP", at=1),
        ]
    )
    assert rows(server, COVERAGE) == [("db", 3, 3, 2, 7, 4, 0, 4 / 7), ("lake", 1, 0, 0, 0, 0, 0, None)]
    assert rows(server, DEPENDED_ON) == [("id", 3, 2), ("city", 1, 1)]
    assert rows(server, DEPENDED_ON, namespace="s3", first=1) == [("id", 3, 2)]
    assert rows(server, DEPENDED_ON, namespace="db") == []

    sql = {"sql": ol.facet(query="insert into opaque (x) select id from people")}
    server.send(ol.write("d", "opaque", inputs=["people"], fields=["x", "y"], job_facets=sql, at=2))
    assert rows(server, COVERAGE)[0] == ("db", 3, 3, 3, 7, 5, 1, 5 / 7)
    assert rows(server, DEPENDED_ON, namespace="db") == [("id", 1, 1)]


def test_the_short_cuts_give_what_loading_every_dataset_gives(server):
    server.send(event for seed in range(10) for event in lineage_history(seed, f"history{seed}", symlinks=seed % 2))
    session = server.service.session()
    ids = [view.id for view in every_dataset(session, DatasetFilter())]
    counted = dict(each_traced(session, ids))
    assert counted == dict(traced_by_loading(session, ids))
    assert len({traced for _, traced in counted.values()}) > 3
    every = rows(server, DEPENDED_ON, first=1000)
    assert len(every) > 20
    assert all(rows(server, DEPENDED_ON, first=first) == every[:first] for first in (0, 1, 7))


def test_failures_are_counted_by_job_in_the_window_that_a_run_started_in(server):
    states = {"flaky": ["FAIL", "COMPLETE", "ABORT", "COMPLETE"], "broken": ["COMPLETE", "FAIL"], "fine": ["COMPLETE"]}
    server.send(ol.run_event(job, state, at=hour) for job, ends in states.items() for hour, state in enumerate(ends))

    def failures(**variables):
        found = rows(server, FAILURES, **variables)
        return [(*row[:-1], datetime.fromisoformat(row[-1]).hour) for row in found]

    assert failures() == [("flaky", 4, 1, 1, 2), ("broken", 2, 1, 0, 1)]
    assert failures(first=1) == [("flaky", 4, 1, 1, 2)]
    assert failures(window=ol.window(1, 2)) == [("broken", 1, 1, 0, 1)]
    assert failures(window=ol.window(3)) == []
    assert "first must be" in server.errors(FAILURES, first=-1)[0]["message"]


def test_exposure_counts_agree_with_the_list(demo_server):
    data = demo_server.query("""{
      exposuresByRole { role exposures downstream sameOrigin noGrant restrictedFields }
      exposures(first: 1000) { items { role kind restricted { id } } }
      roles { name }
    }""")
    listed = data["exposures"]["items"]
    kinds = Counter((each["role"], each["kind"]) for each in listed)
    assert {kind for _, kind in kinds} == {"DOWNSTREAM", "SAME_ORIGIN", "NO_GRANT"}
    expected = [
        {
            "role": role,
            "exposures": sum(each["role"] == role for each in listed),
            "downstream": kinds[role, "DOWNSTREAM"],
            "sameOrigin": kinds[role, "SAME_ORIGIN"],
            "noGrant": kinds[role, "NO_GRANT"],
            "restrictedFields": len({each["restricted"]["id"] for each in listed if each["role"] == role}),
        }
        for role in (each["name"] for each in data["roles"])
    ]
    assert data["exposuresByRole"] == sorted(expected, key=lambda row: -row["exposures"])
