"""What a question costs the graph, counted in statements, rows and database hits rather than timed."""

from collections import Counter
from fnmatch import fnmatch

import pytest

from graph_lineage.graph import statements
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.events import define, write
from tests.support.servers import wait_until

STATEMENTS = sorted(
    path.relative_to(statements.FOLDER).with_suffix("").as_posix()
    for path in statements.FOLDER.rglob("*.cypher")
    if ".ladybug" not in path.name and path.parent.name not in ("schema", "upgrade", "overlay")
)
STATEMENTS += [
    statements.filled("overlay/nodes", "Field"),
    statements.filled("overlay/present", "Run"),
    statements.filled("overlay/relationships", "Field", "-[r:PART_OF]->", "Field"),
    statements.filled("overlay/relationships", "Dataset", "<-[r:GRANTED]-", "Role"),
]
# Lists, searches and the ranking of gaps are about a whole label, and administration is about the whole graph.
# The feed of everything starts from all the intervals.
# Two of Browser's saved queries start from a tag's key or a source's name, which have no index.
MAY_SCAN = [
    "read/list_*",
    "read/count_*",
    "read/search_*",
    "read/runs_by_run_id",
    *(f"changes/{it}" for it in ("boundaries", "counted_datasets", "first_and_last", "new_*", "written_datasets")),
    "admin/*",
    "browser/personal-data",
    "browser/source-datasets",
]
ON_A_TIMER = ("read/checkpoint", "read/meta", "read/claims", "read/recovery", "read/retraction_ids", "read/agreement")
MUST_NOT_SCAN = [
    f"read/{it}_{runs}" for it in ("list", "count") for runs in ("job_runs", "dataset_runs", "runs_of_jobs")
]
MUST_NOT_SCAN += ["read/list_touched"]


def operators(plan):
    return [plan, *(below for child in plan.get("children", ()) for below in operators(child))]


def scans(database, statement):
    with database.driver.session() as session:
        plan = session.run(f"CYPHER replan=force EXPLAIN {statement}").consume().plan
    return [it["operatorType"] for it in operators(plan) if "Scan" in it["operatorType"]]


def cost(database, reads):
    """Of each statement: how often it ran, its rows, and on Neo4j its database hits."""
    total = Counter()
    for name, parameters, rows in reads:
        total.update({(name, "calls"): 1, (name, "rows"): rows})
        if database:
            with database.driver.session() as session:
                plan = session.run(f"PROFILE {statements.load(name)}", parameters).consume().profile
            total[name, "hits"] += sum(it.get("dbHits", 0) for it in operators(plan))
    return total


@pytest.fixture
def reads_of(make_server):
    """What the graph is asked, as (statement, parameters, rows), when a server with cold caches answers `question`."""

    def reads_of(server, question):
        server.stop()
        server, reads = make_server(data_dir=server.settings.data_dir), []
        server.settle()
        reader = server.service.reader
        wait_until(lambda: reader.session().once("probe", object) is reader.session().once("probe", object), "a cache")
        read = server.service.engine.read

        def recording(statement, parameters, *more):
            rows = read(statement, parameters, *more)
            if parameters.get("ids", True) and parameters.get("rows", True) and statement not in ON_A_TIMER:
                reads.append((statement, dict(parameters), len(rows)))
            return rows

        server.service.engine.read = recording
        question(server)
        server.service.engine.read = read
        return server, reads

    return reads_of


@pytest.mark.parametrize("engine", ["neo4j"])
def test_no_statement_on_a_hot_path_scans(server, neo4j_database, shop_events):
    server.send(shop_events)
    neo4j_database.refresh_statistics()
    assert scans(neo4j_database, "MATCH (field:Field {unindexed: $name}) RETURN field")
    scanning = {name: found for name in STATEMENTS if (found := scans(neo4j_database, statements.load(name)))}
    excused = {name for name in scanning if any(fnmatch(name, it) for it in MAY_SCAN)} - set(MUST_NOT_SCAN)
    assert {name: found for name, found in scanning.items() if name not in excused} == {}


def test_every_statement_opens_with_a_comment():
    assert len(STATEMENTS) > 20
    paths = statements.FOLDER.rglob("*.cypher")
    assert [path.name for path in paths if not path.read_text(encoding="utf-8").startswith("// ")] == []


@pytest.mark.slow(engine="neo4j")
def test_a_thousand_fields_with_their_details_cost_a_handful_of_statements(server, reads_of):
    columns = [f"c{n}" for n in range(20)]
    for table in range(50):
        tags = [*ol.grant(f"role{table % 3}", visible=columns[:table]), ol.tag("pii", field="c1")]
        server.service.ingest(
            [
                define(f"t{table}", fields=columns, tags=tags),
                write(f"job{table}", f"t{table}", dict.fromkeys(columns, "origin.x"), at=1),
            ]
        )
    server.settle()

    def question(server):
        answer = server.query("""{
          fieldLineage(field: {namespace: "db", dataset: "origin", field: "x"}, direction: FORWARD) {
            nodes {
              field {
                type visibility(roles: ["role1"]) access { role } tags { key }
                dataset { name description source { alias } grants { role } }
              }
            }
            edges { job { sql latestRun { state } } runs(first: 1) { id job { name } } }
          }
        }""")["fieldLineage"]
        assert (len(answer["nodes"]), len(answer["edges"])) == (1001, 1000)
        assert {node["field"]["visibility"] for node in answer["nodes"]} == {"UNKNOWN", "VISIBLE", "HIDDEN"}

    _, reads = reads_of(server, question)
    assert 0 < len(reads) <= 20, " ".join(name for name, *_ in reads)


@pytest.mark.slow(engine="embedded")
def test_12_reads_cost_no_more_after_months_of_runs(server, reads_of, neo4j_if_used):
    """The twelfth known fault. Two versions of the lineage alternate at first, and the second then stays."""

    def runs(hours):
        return [
            write(f"to_{b}", b, {"x": f"{a}.v{hour % 2 if hour < 20 else 1}"}, at=hour)
            for hour in hours
            for a, b in ["ab", "ac"]
        ]

    def question(server):
        details = {"edge_details": "runs(first: 2) { id } job { latestRun { id } }"}
        assert ask.reached(server, "b.x", **details) == {"a.v1"}
        assert ask.reached(server, "b.x", at=10.5, **details) == {"a.v0"}
        assert ask.reached(server, "a.v1", "FORWARD", window=ol.window(11, 14), **details) == {"b.x", "c.x"}

    costs = []
    for hours in (range(20), range(400)):
        server.send(runs(hours))
        server, reads = reads_of(server, question)
        costs.append(cost(neo4j_if_used, reads))
    short, long = costs
    assert {key: (short[key], long[key]) for key in long if long[key] > short[key] * 1.5 + 10} == {}
    if neo4j_if_used:
        assert neo4j_if_used.cypher("MATCH ()-[r:FLOWS_TO]->() RETURN count(r) AS edges") == [{"edges": 2 * 20}]


@pytest.mark.parametrize("engine", ["neo4j"])
@pytest.mark.parametrize(("start", "direction"), [("t10", "BACKWARD"), ("t0", "FORWARD")])
def test_a_trace_of_ten_hops_is_one_pruning_expansion(server, neo4j_database, reads_of, start, direction):
    server.send(write(f"job{n}", f"t{n + 1}", {"x": f"t{n}.x", "y": f"t{n}.y"}, fields=["x", "y"]) for n in range(10))

    def question(server):
        for _ in range(2):
            assert len(ask.reached(server, f"{start}.x", direction)) == 10

    _, reads = reads_of(server, question)
    [(expansion, parameters, _)] = [read for read in reads if read[0].endswith("stream_fields")]
    assert len(reads) <= 8, " ".join(name for name, *_ in reads)
    with neo4j_database.driver.session() as session:
        plan = session.run(f"EXPLAIN {statements.load(expansion)}", parameters).consume().plan
    assert any("Pruning,BFS" in it["operatorType"] for it in operators(plan))


def test_cdaps_dataset_lineage_reads_a_level_at_once(server, reads_of):
    server.send(ol.run_event("fan_out", inputs=["hub"], outputs=[f"t{number}" for number in range(50)]))

    def question(server):
        answer = server.http.get("/v3/namespaces/db/datasets/hub/lineage?start=0&end=now").json()
        assert len(answer["relations"]) == 51

    _, reads = reads_of(server, question)
    assert 0 < len(reads) <= 15, " ".join(name for name, *_ in reads)


@pytest.mark.parametrize(
    "path",
    [
        "/v3/namespaces/db/datasets/hub/lineage?start=0&end=now",
        "/v3/namespaces/db/datasets/hub/lineage/fields/x/operations?start=0&end=now",
        "/v3/namespaces/db/datasets/hub/lineage/allfieldlineage?start=0&end=now",
        "/v3/namespaces/db/datasets/hub/fields/x/lineage?direction=forward&level=2",
        "/v3/namespaces/db/datasets/hub/properties",
        "/api/v1/lineage?nodeId=dataset:db:hub",
        "/api/v1/column-lineage?nodeId=datasetField:db:hub:x&withDownstream=true",
        "/api/v1/namespaces/db/datasets",
        "/api/v1/jobs",
    ],
)
@pytest.mark.slow(engine="neo4j")
def test_cdaps_and_marquezs_routes_do_not_read_once_for_each_item(server, reads_of, path):
    server.send(write(f"job{n}", f"t{n}", {f"y{n}": "hub.x"}, at=n) for n in range(20))
    _, reads = reads_of(server, lambda server: server.http.get(path).raise_for_status())
    calls = Counter(name for name, *_ in reads)
    assert max(calls.values()) < 10, calls


@pytest.mark.parametrize("engine", ["embedded"])
def test_a_trace_through_a_staging_table_costs_the_same_after_ten_times_the_nights(server, reads_of):
    def nights(numbers):
        for night in numbers:
            yield write("load", "stage", {"x": "raw.x"}, at=24 * night)
            yield write("build", "mart", {"x": "stage.x"}, at=24 * night + 1)
            yield write("clear", "stage", lifecycle="TRUNCATE", at=24 * night + 2)

    def question(server):
        assert ask.reached(server, "mart.x") == {"stage.x", "raw.x"}
        assert ask.reached(server, "raw.x", "FORWARD") == {"stage.x", "mart.x"}

    server.send(list(nights([0]))[:2])
    server, never_emptied = reads_of(server, question)
    assert not [name for name, _, _ in never_emptied if "emptied" in name or name == "read/fed_datasets"]
    server.send(list(nights(range(3))))
    server, few = reads_of(server, question)
    server.send(list(nights(range(3, 30))))
    assert cost(None, reads_of(server, question)[1]) == cost(None, few)
