"""What is made of blind spots: likely aliases, dataset traces, paths, impact and the ranking of gaps."""

import csv
import json

import pytest

from graph_lineage.settings import Settings
from tests.support import engines
from tests.support.events import PRODUCER, dataset, dataset_ref, define, field_ref, job_type, time, write
from tests.support.servers import ThreadedServer

HERE, THERE = "postgres://localhost:5432", "postgres://127.0.0.1:5432"
SPOTS = "complete blindSpots { kind dataset { namespace name } }"


def copy(name, origin, fields=("id", "total"), **details):
    return write(f"copy {name}", name, {it: [(origin, it)] for it in fields}, fields=list(fields), **details)


EVENTS = [
    write("stage", "staged", {"email": "raw.email", "age": "raw.age"}),
    write("python", "scored", inputs=["staged"], fields=["email", "score"], job_facets=job_type(), at=1),
    write("mart", "mart", {"contact": "scored.email"}, at=2),
    write("rank", "ranks", {"rank": "scored.score"}, at=2),
    write("cycle", "scored", {"score": "ranks.rank"}, at=2),
    write("=export", "file", inputs=["mart"], at=3),
    write("partial", "wide", {"a": "narrow.a"}, fields=["a", "b", "c"]),
    write("uses_b", "of_b", {"b": "wide.b", "a": "wide.a"}),
    write("uses_a", "of_a", {"a": "wide.a"}),
    copy((HERE, "shop.public.orders"), (HERE, "shop.raw.orders")),
    copy("report", (THERE, "public.orders")),
    copy((HERE, "shop.public.refunds"), "feed"),
    copy("of_file", ("file", "/data/refunds.csv")),
    copy("of_other_schema", (HERE, "shop.archive.refunds")),
    define((THERE, "shop.public.refunds"), fields=["id", "reason"]),
    copy(("hive://metastore", "gold.visits"), ("s3://lake", "landing/visits")),
    copy("of_landing", ("s3://lake", "landing/visits")),
    copy((HERE, "shop.public.stock"), "feed"),
    copy("of_stock", (THERE, "shop.public.stock")),
    write("broken", "never", inputs=[dataset("tried", fields=["x"])], state="FAIL"),
    write("after", "later", {"x": "never.x"}),
]


@pytest.fixture(scope="module", params=engines.ENGINES)
def server(request, tmp_path_factory):
    """The tests share it."""
    database = request.getfixturevalue("neo4j_of_the_run") if request.param == "neo4j" else None
    if database:
        database.clear()
    settings = Settings(data_dir=tmp_path_factory.mktemp("gaps"), **database.settings if database else {})
    with ThreadedServer(settings) as running:
        running.send(EVENTS)
        yield running


def spots(server, name, direction="BACKWARD", field=None):
    start = f'dataset: {{namespace: "{dataset_ref(name)["namespace"]}", name: "{dataset_ref(name)["name"]}"}}'
    if field:
        start = start.replace("dataset:", "field:").replace(" name:", f' field: "{field}", dataset:')
    query = f"{{ trace: {'field' if field else 'dataset'}Lineage({start}, direction: {direction}) {{ {SPOTS} }} }}"
    trace = server.query(query)["trace"]
    assert trace["complete"] == (not trace["blindSpots"])
    return [(it["kind"], it["dataset"]["namespace"], it["dataset"]["name"]) for it in trace["blindSpots"]]


@pytest.mark.parametrize("field", ["total", None])
def test_a_table_under_another_host_name_is_a_likely_alias_from_both_sides(server, field):
    alias = [("LIKELY_ALIAS", THERE, "public.orders")]
    assert spots(server, "report", field=field) == alias
    assert spots(server, (HERE, "shop.raw.orders"), "FORWARD", field) == alias


def test_a_file_another_schema_other_fields_and_a_copy_are_no_aliases(server):
    for name in ("of_file", "of_other_schema", (THERE, "shop.public.refunds"), "of_landing"):
        assert spots(server, name, field="id") == [], name


def test_an_admin_can_say_that_two_tables_are_not_one(server):
    assert spots(server, "of_stock") == [("LIKELY_ALIAS", THERE, "shop.public.stock")]
    names = (dataset_ref((it, "shop.public.stock")) for it in (HERE, THERE))
    server.query("mutation ($a: DatasetRef!, $b: DatasetRef!) { separateDatasets(one: $a, other: $b) { name } }",
                 **dict(zip("ab", names, strict=True)))  # fmt: skip
    assert spots(server, "of_stock") == []


def test_a_dataset_trace_needs_no_column_lineage_but_minds_failures(server):
    assert spots(server, "raw", "FORWARD") == []
    assert spots(server, "later") == spots(server, "tried", "FORWARD") == [("ONLY_FAILED_RUNS", "db", "never")]


@pytest.mark.parametrize("cut", ["depth: 0", "limit: 1"])
def test_a_trace_that_is_cut_is_not_complete(server, cut):
    query = f"""query ($field: FieldRef!, $dataset: DatasetRef!) {{
      fieldLineage(field: $field, {cut}) {{ {SPOTS} }} datasetLineage(dataset: $dataset, {cut}) {{ {SPOTS} }} }}"""
    answer = server.query(query, field=field_ref("staged.age"), dataset=dataset_ref("staged"))
    assert list(answer.values()) == [{"complete": False, "blindSpots": []}] * 2


def test_paths_name_only_the_blind_spots_on_the_way_and_can_guess(server):
    ends = ("raw", "email", "mart", "contact")
    plain, guessed = server.cli("paths", *ends), server.cli("paths", *ends, "--guess", "--format", "csv")
    assert plain.stdout == "No known path leads from the first to the second.\n"
    rows = csv.DictReader(guessed.stdout.splitlines())
    assert [(it["job"], it["guessed"]) for it in rows] == [("stage", "no"), ("python", "yes"), ("mart", "no")]
    assert plain.stderr == guessed.stderr
    assert "1 blind spot:\n  NO_COLUMN_LINEAGE: The job python writes scored from staged" in plain.stderr
    assert server.cli("paths", "raw", "email", "staged", "email").stderr == ""


def test_a_diff_has_the_blind_spots_of_either_side(server):
    def spots_between(before, after):
        done = server.cli(
            "diff", "raw", "age", "--direction=forward", "--before", before, "--after", after, "--format=json"
        )
        diff = json.loads(done.stdout)
        return diff["complete"], [it["job"]["name"] for it in diff["blindSpots"]]

    assert spots_between(time(0), time(0.5)) == (True, [])
    assert spots_between(time(0), time(5)) == spots_between(f"{time(1)}..", time(0)) == (False, ["python"])


def test_the_tree_marks_a_guess_and_still_warns(server):
    done = server.cli("lineage", "mart", "contact", "--guess")
    assert "staged.email  [guessed, job python]" in done.stdout
    assert "NO_COLUMN_LINEAGE: The job python" in done.stderr


def impact(server, *start, form):
    return server.cli("impact", *start, "--format", form).stdout


def test_impact_lists_what_may_be_affected_even_with_no_field_of_the_same_name(server):
    found = json.loads(impact(server, "raw", "age", form="json"))
    assert [(it["dataset"], it["certain"]) for it in found["nodes"]] == [("raw", True), ("staged", True)]
    possible = [(it["depth"], it["dataset"], it["field"], it["certain"]) for it in found["possibleNodes"]]
    assert possible == [
        (2, "scored", None, False),
        (3, "mart", None, False),
        (3, "ranks", None, False),
        (4, "file", None, False),
    ]
    assert (found["complete"], [it["job"]["name"] for it in found["blindSpots"]]) == (False, ["python"])
    assert [
        it["depth"] for it in json.loads(impact(server, "raw", "age", "--depth", 2, form="json"))["possibleNodes"]
    ] == [2]


def test_impact_follows_only_the_fields_that_were_left_out_and_goes_past_a_failed_write(server):
    def possible(*start):
        return {(it["dataset"], it["field"]) for it in json.loads(impact(server, *start, form="json"))["possibleNodes"]}

    assert possible("narrow", "a") == {("wide", "b"), ("wide", "c"), ("of_b", "b")}
    assert possible("tried") == possible("tried", "x") == {("never", None), ("later", None)}


def test_every_format_of_impact_says_the_same(server):
    rows = list(csv.DictReader(impact(server, "raw", "email", form="csv").splitlines()))
    assert {it["complete"] for it in rows} == {"no"}
    assert ("mart", "contact", "no") in [(it["dataset"], it["field"], it["certain"]) for it in rows]
    assert [it["dataset"] for it in rows if it["blind_spots"]] == ["scored"]
    for form in ("table", "mermaid", "dot"):
        text = impact(server, "raw", "email", form=form)
        assert "The job python writes scored from staged" in text
        assert "contact" in text
        assert "incomplete" not in impact(server, "wide", "a", form=form)


def test_gaps_are_ranked_by_what_lies_behind_them(server):
    gaps = json.loads(server.cli("gaps", "--format", "json").stdout)
    assert [(it["job"]["name"], it["datasetsBehind"], it["fieldsBehind"], it["producer"]) for it in gaps] == [
        ("python", 4, 4, PRODUCER),
        ("partial", 2, 3, None),
        ("cycle", 2, 2, None),
        ("=export", 1, 0, None),
    ]
    assert '"\'=export"' in server.cli("gaps", "--format", "csv").stdout
    assert server.cli("gaps", "--namespace", HERE).stdout == "No gaps found.\n"
    assert [it["job"]["name"] for it in json.loads(server.cli("gaps", "--at", time(0), "--format", "json").stdout)] == [
        "partial"
    ]


def test_the_pages_of_gaps_add_up(server):
    query = "query ($after: String) { gaps(first: 3, after: $after) { items { job { name } } next totalCount } }"
    first = server.query(query)["gaps"]
    second = server.query(query, after=first["next"])["gaps"]
    assert (len(first["items"]), first["totalCount"]) == (3, 4)
    assert (second["items"], second["next"]) == ([{"job": {"name": "=export"}}], None)
    assert "not a cursor" in server.errors(query, after="x")[0]["message"]


def test_an_empty_namespace_is_no_filter_as_in_every_list(server):
    assert server.query('{ gaps(namespace: "") { totalCount } }')["gaps"]["totalCount"] == 4
