"""Neo4j Browser's saved queries, run on the demo in real Neo4j, against what GraphQL answers.

`format_1/` has the saved queries of graph format 1, which must keep their answers. Never edit them.
"""

import re
from datetime import timedelta
from itertools import product
from pathlib import Path

import pytest

from graph_lineage.demo import demo_events
from graph_lineage.graph.statements import FOLDER
from graph_lineage.settings import Settings
from tests.support import events as ol
from tests.support import pages
from tests.support import questions as ask
from tests.support.saved_queries import CURRENT, KNOTS, NOW, TIMES, Demo, ago, graphql_time, queries_in
from tests.support.servers import ThreadedServer

SAVED = queries_in(FOLDER / "browser")
EXPLORER = {f"explorer/{name}": query for name, query in queries_in(FOLDER / "explorer").items()}
QUERIES = SAVED | EXPLORER
FORMAT_1 = queries_in(Path(__file__).with_name("format_1"))
PII = [ol.tag("pii", field="x")]
EVENTS = [
    # A rename, then an alias, then a key of a whole write into a table that two jobs fill.
    ol.write("load", "before", {"x": "origin.x"}, at=ago(9)),
    ol.write("rename", "after", fields=["x"], renamed_from="before", at=ago(8)),
    ol.define("after", symlinks=["link"], at=ago(8)),
    ol.write("join", "shared", {"joined": "other.y"}, keys=["link.x"], at=ago(6)),
    ol.write("fill", "shared", {"filled": "other.z"}, at=ago(6)),
    ol.write("copy", "copied", {"home": "people.home"}, fields={"home": ["city", "zip"]}, at=ago(6)),
    ol.write("pack", "people", {"home.city": "cities.x", "home.zip": "zips.x"}, fields={"home": ["city", "zip"]}),
    ol.write("add", "totals", {"x": "totals.x"}, at=ago(6)),
    ol.write("emptied", "scratch", {"x": "feed.x"}, at=ago(11)),
    ol.define("scratch", lifecycle="DROP", at=ago(10), dataSource=ol.facet(name="main", uri="db")),
    # Personal data, read by one role and then by another, and tagged only later.
    ol.define("secret", fields=["x"], tags=PII, at=ago(9)),
    ol.define("shown", {"x": "secret.x"}, fields=["x"], tags=ol.grant("early", visible=["x"]), at=ago(11)),
    ol.define("shown", {"x": "secret.x"}, fields=["x"], tags=ol.grant("late", visible=["x"]), at=ago(5)),
    ol.define("hashed", {"x": ol.source("secret.x", masking=True)}, tags=ol.grant("late", visible=["x"]), at=ago(9)),
    # A schema that changes under another name, and changes back.
    ol.define("evolving", fields={"id": "INT", "old": "TEXT"}, symlinks=["evolving too"], at=ago(9)),
    ol.define("evolving too", fields={"id": "BIGINT", "new": "TEXT"}, at=ago(6)),
    ol.define("evolving", fields={"id": "INT", "old": "TEXT"}, at=ago(3)),
]


@pytest.fixture(scope="module")
def demo(neo4j_of_the_run, tmp_path_factory):
    neo4j_of_the_run.clear()
    with ThreadedServer(Settings(data_dir=tmp_path_factory.mktemp("browser"), **neo4j_of_the_run.settings)) as server:
        server.send([*demo_events(NOW), *KNOTS, *EVENTS])
        neo4j_of_the_run.refresh_statistics()
        yield Demo(server, neo4j_of_the_run)


@pytest.fixture(params=[pytest.param(250, id="sample"), pytest.param(1, id="all", marks=pytest.mark.slow)])
def every(request):
    """One field in so many is asked about."""
    return request.param


def at_times(*usual):
    """The other times are slow tests: Neo4j plans a query again for each set of null parameters."""
    times = [pytest.param(TIMES[it], id=it, marks=[] if it in usual else pytest.mark.slow) for it in TIMES]
    return pytest.mark.parametrize("time", times)


def knot(name):
    dataset, field = name.split(".", 1)
    return (ol.NAMESPACE, dataset), field


def steps(demo, name, field, **parameters):
    """Each field that the rows name, `*` being all of a dataset's, and its fewest steps."""
    found = {}
    for row in demo.trace(QUERIES[name], field, **parameters):
        dataset = demo.shown[row["dataset"]]
        whole = [each for (_, owner), each in demo.fields if owner == dataset]
        for each in whole if row["field"] == "*" else [row["field"]]:
            found.setdefault(f"{dataset}.{each}", row["step"])
    found.pop(f"{demo.shown[field[0][1]]}.{field[1]}", None)
    return found


def assert_agrees(demo, field, found, expected):
    """The same fields, or where a struct is on the way, at least the same top-level ones."""
    tops = {f"{owner}.{name}": f"{owner}.{name.split('.')[0]}" for (_, owner), name in demo.fields}
    structs = {top for name, top in tops.items() if name != top}
    wanted = {tops.get(each, each) for each in expected}
    if structs & {*wanted, tops[f"{field[0][1]}.{field[1]}"]}:
        assert {tops.get(each, each) for each in found} >= wanted, field
    else:
        assert found.keys() == expected.keys(), field


def operators(plan):
    return [plan, *(below for child in plan.get("children", ()) for below in operators(child))]


@pytest.mark.parametrize("name", SAVED)
def test_each_saved_query_fits_on_one_screen(name):
    lines = [line for line in SAVED[name].splitlines() if not line.startswith("// :param")]
    assert len(lines) <= 27
    assert max(map(len, lines)) <= 125


@pytest.mark.parametrize("name", SAVED)
def test_each_query_finds_something_with_the_parameters_in_its_heading(demo, name):
    parameters = demo.heading(SAVED[name])
    assert parameters.keys() == set(re.findall(r"\$(\w+)", SAVED[name]))
    assert demo.run(SAVED[name], **parameters)


def assert_seeks_and_prunes(demo, query, parameters):
    """Tags and sources are few, and may be scanned."""
    with demo.database.driver.session() as session:
        plan = session.run(f"EXPLAIN {query}", parameters).consume().plan
    planned = [(it["operatorType"], it["args"].get("Details", "")) for it in operators(plan)]
    assert [it for it in planned if "Scan" in it[0] and not it[1].endswith((":Tag", ":Source"))] == []
    expansions = [it for it in planned if re.search("VarLength|Repeat|Trail", it[0]) and "*0..1]" not in it[1]]
    assert expansions
    assert [it for it in expansions if "Pruning" not in it[0]] == []


@pytest.mark.parametrize("name", QUERIES)
def test_each_query_starts_from_an_index_and_prunes(demo, name):
    assert_seeks_and_prunes(demo, QUERIES[name], demo.heading(QUERIES[name]))


@pytest.mark.parametrize("name", QUERIES)
def test_browser_shows_no_warning_beside_a_query(demo, name):
    with demo.database.driver.session(notifications_min_severity="INFORMATION") as session:
        summary = session.run(f"EXPLAIN {QUERIES[name]}", demo.heading(QUERIES[name])).consume()
    assert [it.status_description for it in summary.gql_status_objects if it.is_notification] == []


def test_the_patterns_of_the_docs_start_from_an_index_and_prune(demo):
    patterns = [it.text for it in pages.blocks(pages.ROOT / "docs/graph-model.md") if it.language == "cypher"]
    assert patterns
    for pattern in patterns:
        assert_seeks_and_prunes(demo, pattern, {})


@pytest.mark.parametrize(("name", "direction"), [("trace-column", "BACKWARD"), ("impact", "FORWARD")])
@pytest.mark.parametrize("indirect", [True, False])
def test_current_lineage(demo, every, name, direction, indirect):
    for field in demo.sample(every):
        expected = ask.hops(demo.server, field, direction, indirect=indirect)
        assert_agrees(demo, field, steps(demo, name, field, indirect=indirect), expected)


@at_times("window", "instant")
def test_lineage_in_time(demo, every, time):
    for field in [*demo.sample(every), knot("link.x"), knot("scratch.x")]:
        field = (field[0][0], demo.shown[field[0][1]]), field[1]
        expected = ask.hops(demo.server, field, "BOTH", **graphql_time(time))
        assert steps(demo, "explorer/lineage-in-window", field, direction="BOTH", **CURRENT | time) == expected, field
        found = steps(demo, "lineage-in-window", field, direction="BOTH", **CURRENT | time)
        found.pop("shared.filled", None)  # See the test of a key.
        assert_agrees(demo, field, found, expected)


@pytest.mark.parametrize("depth", [1, 2, 3, None])
def test_the_explorers_query_counts_hops_through_aliases_keys_and_structs_as_graphql_does(demo, depth):
    for start in ("shared.joined", "origin.x", "copied.home.city", "copied.home", "cities.x", "people.home.zip"):
        found = steps(demo, "explorer/lineage-in-window", knot(start), depth=depth, direction="BOTH", **CURRENT)
        assert found == ask.hops(demo.server, start, "BOTH", depth=depth), start


@at_times("now", "window")
def test_dataset_lineage(demo, every, time):
    for position, dataset in enumerate(demo.datasets[:: min(every, 10)]):
        named = (dataset["aliases"] or [dataset])[0]
        namespace, name, direction = named["namespace"], named["name"], ["BACKWARD", "FORWARD", "BOTH"][position % 3]
        given = {"namespace": namespace, "dataset": name, "depth": None, "direction": direction, **CURRENT, **time}
        answer = ask.dataset_lineage(demo.server, (namespace, name), direction, **graphql_time(time))
        expected = {node["dataset"]["name"]: node["depth"] for node in answer["nodes"]}
        found = {demo.shown[row["dataset"]]: row["step"] for row in demo.run(SAVED["dataset-lineage"], **given)[::-1]}
        assert found | {dataset["name"]: 0} == expected, name


@pytest.mark.parametrize(
    ("name", "direction"),
    [
        ("trace-column", None),
        ("impact", None),
        *product(("lineage-in-window", "explorer/lineage-in-window", "dataset-lineage"), ("BACKWARD", "FORWARD")),
    ],
)
def test_a_job_that_reads_what_it_writes_has_a_row(demo, name, direction):
    rows = demo.trace(QUERIES[name], knot("totals.x"), direction=direction, **CURRENT)
    assert [(row["step"], row["dataset"], row["job"]) for row in rows] == [(1, "totals", "add")]


@pytest.mark.parametrize(
    ("name", "start", "direction"),
    [("trace-column", "d20.x", "BACKWARD"), ("impact", "d0.x", "FORWARD"), ("lineage-in-window", "d9.x", "BOTH")],
)
def test_a_step_is_a_hop_between_plain_columns(demo, name, start, direction):
    found = steps(demo, name, knot(start), depth=3, direction=direction, **CURRENT)
    assert found == ask.hops(demo.server, start, direction, depth=3)
    assert set(found.values()) == {1, 2, 3}


def test_an_alias_and_a_key_each_take_a_step_of_their_own(demo):
    assert ask.hops(demo.server, "shared.joined")["origin.x"] == 3
    assert steps(demo, "trace-column", knot("shared.joined"))["origin.x"] == 5


def test_a_key_reaches_the_fields_that_other_jobs_write_too(demo):
    reached = ask.reached(demo.server, "origin.x", "FORWARD")
    assert steps(demo, "impact", knot("origin.x")).keys() ^ reached == {"shared.filled"}


def test_a_struct_is_traced_as_a_whole(demo):
    assert ask.reached(demo.server, "copied.home.city") == {"people.home.city", "cities.x"}
    assert steps(demo, "trace-column", knot("copied.home.city")).keys() == {"people.home", "cities.x", "zips.x"}


def test_who_sees(demo):
    seen = set()
    for field in (field for field in demo.fields if field[0] == ("acl://prod", "portal.sales.customers")):
        rows = demo.run(SAVED["who-sees"], **ol.field_ref(field))
        found = [row.data("role", "visibility", "rowFiltered") for row in rows]
        assert found == ask.field(demo.server, field, "access { role visibility rowFiltered }")["access"], field
        seen.update(row["visibility"] for row in found)
    assert seen == {"VISIBLE", "MASKED", "PARTIAL"}


@pytest.mark.parametrize(
    ("at", "readers"), [(None, {"late"}), (ago(7), {"early"}), (ago(10), set())], ids=["now", "earlier", "before any"]
)
def test_personal_data(demo, at, readers):
    query = """query ($at: DateTime) {
      taggedFields(key: "pii", at: $at, first: 1000) {
        items { name dataset { name } access(at: $at) { role visibility } }
      }
    }"""
    expected = {
        (access["role"], field["dataset"]["name"], field["name"])
        for field in demo.server.query(query, at=at)["taggedFields"]["items"]
        for access in field["access"]
        if access["visibility"] == "VISIBLE"
    }
    structs = {(role, dataset, field.split(".")[0]) for role, dataset, field in expected}
    found = {(row["role"], row["dataset"], row["field"]) for row in demo.run(SAVED["personal-data"], tag="pii", at=at)}
    assert expected <= found <= expected | structs
    assert {role for role, dataset, _ in found if dataset in ("shown", "hashed")} == readers


def test_source_datasets(demo):
    query = "{ sources { namespace alias datasets(first: 1000) { name type description dropped } } }"
    dropped = set()
    for source in demo.server.query(query)["sources"]:
        rows = demo.run(SAVED["source-datasets"], namespace=source["namespace"], source=source["alias"])
        found = [row.data("type", "description", "dropped") | {"name": row["dataset"]} for row in rows]
        assert {demo.shown[it["name"]] for it in found} == set(ask.names(source["datasets"])), source["alias"]
        assert [it for it in source["datasets"] if it not in found] == []
        dropped.update(it["name"] for it in found if it["dropped"])
    assert "scratch" in dropped


def test_schema_history(demo):
    rows = demo.run(SAVED["schema-history"], namespace=ol.NAMESPACE, dataset="evolving")
    first, second = ["id INT", "old TEXT"], ["id BIGINT", "new TEXT"]
    assert [(row["added"], row["removed"]) for row in rows] == [(first, []), (second, first), (first, second)]
    for row in rows:
        for at in (row["validFrom"].to_native(), row["validTo"].to_native() - timedelta(seconds=1)):
            fields = ask.dataset(demo.server, "evolving", f'fields(at: "{at.isoformat()}") {{ name }}')["fields"]
            assert [column.split()[0] for column in row["columns"]] == ask.names(fields)


def test_the_style_sheet_has_every_label_and_names_only_properties_that_the_graph_has(demo):
    demo.server.post("/v3/namespaces/db/datasets/a/fields/x/metadata/properties", {"unit": "kg"}).raise_for_status()
    demo.server.send(ol.run_event("tagged", run_facets={"tags": ol.facet(tags=[ol.tag("backfill")])}))
    pair = {"a": ol.dataset_ref("a"), "b": ol.dataset_ref("b")}
    demo.server.query(
        "mutation ($a: DatasetRef!, $b: DatasetRef!) { separateDatasets(one: $a, other: $b) { name } }", **pair
    )
    sheet = (FOLDER / "browser/style.grass").read_text()
    rules = re.findall(r"^(node|relationship)\.(\w+) \{(.*?)^\}", sheet, re.M | re.S)
    labels = {row["label"] for row in demo.database.cypher("MATCH (n) RETURN DISTINCT labels(n)[0] AS label")}
    assert {it for it in labels if not it.startswith("Lineage")} == {name for kind, name, _ in rules if kind == "node"}
    for kind, name, body in rules:
        pattern = f"(it:{name})" if kind == "node" else f"()-[it:{name}]->()"
        found = demo.database.cypher(f"MATCH {pattern} RETURN DISTINCT keys(it) AS keys")
        assert found, name
        assert set(re.findall(r"\{(\w+)\}", body)) <= {key for row in found for key in row["keys"]}, name


def format_1_hops(demo, name, field, **parameters):
    rows = demo.trace(FORMAT_1[name], field, **parameters)
    found = {f"{demo.shown[row['dataset']]}.{row['field']}": row["hop"] for row in reversed(rows)}
    found.pop(f"{demo.shown[field[0][1]]}.{field[1]}", None)
    return found


@pytest.mark.parametrize(("name", "direction"), [("trace-column", "BACKWARD"), ("impact", "FORWARD")])
@pytest.mark.parametrize("options", [{}, {"indirect": False, "depth": 2}], ids=["whole", "two direct hops"])
def test_format_1_current_lineage(demo, every, name, direction, options):
    for field in demo.sample(every):
        assert format_1_hops(demo, name, field, **options) == ask.hops(demo.server, field, direction, **options), field


@at_times("window", "instant")
def test_format_1_lineage_in_time(demo, every, time):
    for field in demo.sample(every):
        found = format_1_hops(demo, "lineage-in-window", field, direction="BOTH", **CURRENT | time)
        assert found == ask.hops(demo.server, field, "BOTH", **graphql_time(time)), field


@at_times("instant")
def test_format_1_dataset_lineage(demo, every, time):
    # At an instant, that query never knew of renames and drops.
    unaffected = [it for it in demo.datasets if it["name"] not in ("after", "scratch", "feed")]
    for position, dataset in enumerate(unaffected[:: min(every, 13)]):
        named = (dataset["aliases"] or [dataset])[0]
        namespace, name, direction = named["namespace"], named["name"], ["BACKWARD", "FORWARD", "BOTH"][position % 3]
        rows = demo.run(
            FORMAT_1["dataset-lineage"],
            namespace=namespace,
            dataset=name,
            depth=4,
            direction=direction,
            **CURRENT | time,
        )
        found = {demo.shown[row["dataset"]]: row["hop"] for row in reversed(rows)} | {dataset["name"]: 0}
        answer = ask.dataset_lineage(demo.server, (namespace, name), direction, depth=4, **graphql_time(time))
        assert found == {node["dataset"]["name"]: node["depth"] for node in answer["nodes"]}, name


def test_format_1_who_sees(demo):
    seen = set()
    for field in (field for field in demo.fields if field[0] == ("acl://prod", "portal.sales.customers")):
        rows = demo.run(FORMAT_1["who-sees"], **ol.field_ref(field))
        found = [row.data("role", "visibility", "rowFiltered") for row in rows]
        assert found == ask.field(demo.server, field, "access { role visibility rowFiltered }")["access"], field
        seen.update(row["visibility"] for row in found)
    assert seen == {"VISIBLE", "MASKED", "PARTIAL"}
