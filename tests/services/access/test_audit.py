"""Protected fields, whole-table grants and blind spots. Each case has names of its own, so they share a server."""

import pytest

from graph_lineage.settings import Settings
from tests.services.access.asking import audit, exposures
from tests.support.events import (
    dataset,
    dataset_ref,
    define,
    facet,
    field_ref,
    grant,
    run_event,
    source,
    tag,
    time,
    write,
)
from tests.support.servers import ThreadedServer

ALL, NOBODY = grant("analyst", visible=["*"]), [tag("acl.role.", "none")]
HIDING_SSN = {"fields": ["id", "ssn"], "tags": grant("analyst", visible=["id"])}
GAP = "NO_COLUMN_LINEAGE"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    settings = Settings(data_dir=tmp_path_factory.mktemp("audit"), sensitive_tags=("pii", "class=Secret"))
    with ThreadedServer(settings) as server:
        yield server


def of(server, name, **filters):
    return audit(server, dataset=dataset_ref(name), **filters)


def test_a_certain_path_wins_over_a_shorter_possible_one(shared):
    shared.send(
        [
            define("a1", **HIDING_SSN),
            define("a2", {"x": "a1.ssn"}, tags=NOBODY),
            define(
                "a3",
                {"both": [source("a1.ssn", "AGGREGATION"), "a2.x"], "one": source("a2.x", "AGGREGATION")},
                tags=ALL,
            ),
        ]
    )
    both, one = ("analyst", "a1.ssn", "a3.both"), ("analyst", "a1.ssn", "a3.one")
    assert of(shared, "a3") == ({both: ("DOWNSTREAM", True), one: ("DOWNSTREAM", False)}, set())
    assert exposures(shared, dataset=dataset_ref("a3"))[both][1] == [("a1.ssn", "a2.x"), ("a2.x", "a3.both")]


@pytest.mark.parametrize("end", ["DROP", "TRUNCATE", "RENAME"])
def test_an_audit_of_one_dataset_sees_a_gap_into_a_table_that_is_gone(shared, end):
    people, staging, report = (f"{end}_{it}" for it in ("people", "staging", "report"))
    moved = [define(report, renamed_from=staging, tags=ALL, at=2)]
    copied = [write(report, report, {"x": f"{staging}.x"}, at=2), define(staging, lifecycle=end, at=3)]
    shared.send(
        [
            define(people, **HIDING_SSN),
            define(report, fields=["x"], tags=ALL),
            write(staging, staging, inputs=[people], fields=["x"], at=1),
            *(moved if end == "RENAME" else copied),
        ]
    )
    assert of(shared, report) == of(shared, people) == ({}, {(GAP, staging)})


def test_an_output_without_lineage_beside_one_with_lineage_is_a_blind_spot(shared):
    shared.send(
        [
            define("two_people", **HIDING_SSN),
            define("two_export", fields=["x"], tags=ALL),
            run_event(
                "two", inputs=["two_people"], outputs=[dataset("two_ids", {"id": "two_people.id"}), "two_export"]
            ),
        ]
    )
    assert of(shared, "two_people") == of(shared, "two_export") == ({}, {(GAP, "two_export")})


def test_a_hidden_column_that_only_its_reader_names_is_protected(shared):
    shared.send(
        [
            define("stale_people", **HIDING_SSN),
            define("stale_copy", fields=["x"], tags=ALL),
            write("stale", "stale_copy", {"x": "stale_people.pay"}, at=2),
        ]
    )
    leak = {("analyst", "stale_people.pay", "stale_copy.x"): ("DOWNSTREAM", True)}
    assert of(shared, "stale_people") == of(shared, "stale_copy") == (leak, set())
    assert of(shared, "stale_people", at=1) == ({}, set())

    # The copy is still there after a later schema that does not list the column either.
    shared.send(define("stale_people", **HIDING_SSN | {"fields": ["id", "ssn", "added"]}, at=4))
    gone = {("FIELD_REMOVED", "stale_people")}
    assert of(shared, "stale_people") == of(shared, "stale_people", at=5) == (leak, gone)


def test_which_tags_protect_a_field(shared):
    tags = {
        "plain": ("pii", ""), "upper": ("PII", "Email"), "valued": ("CLASS", "secret"),
        "denied": ("pii", "False"), "public": ("class", "public"), "alike": ("pii_checked", "true"),
    }  # fmt: skip
    names = [*tags, "noted"]
    shared.send(
        [
            define("b1", fields=names, tags=[*NOBODY, tag("pii"), *(tag(*it, name) for name, it in tags.items())]),
            define("b2", {name: f"b1.{name}" for name in names}, tags=ALL),
        ]
    )
    shared.query(
        'mutation($f: FieldRef!) { annotateField(field: $f, addTags: ["pii"]) { name } }', f=field_ref("b1.noted")
    )
    leaks = {("analyst", f"b1.{it}", f"b2.{it}"): ("NO_GRANT", True) for it in ("plain", "upper", "valued", "noted")}
    assert of(shared, "b2") == of(shared, "b1", role="analyst") == (leaks, set())


def test_a_role_without_a_grant_is_judged_by_what_others_are_kept_from(shared):
    hr = grant("hr", visible=["*"])
    shared.send(
        [
            define("c_raw", fields=["id", "ssn"]),
            define("c_people", {"id": "c_raw.id", "ssn": "c_raw.ssn"}, tags=hr),
            define("c_safe", {"id": "c_people.id", "ssn": "c_people.ssn"}, **HIDING_SSN),
            define("c_side", {"id": "c_raw.id", "ssn": "c_raw.ssn"}, tags=hr + grant("intern", visible=["*"])),
        ]
    )
    leak = {("intern", "c_safe.ssn", "c_side.ssn"): ("NO_GRANT", True)}
    assert of(shared, "c_safe") == of(shared, "c_side", role="intern") == (leak, set())


def test_readers_that_are_unknown_are_a_blind_spot_but_not_at_an_origin(shared):
    shared.send(
        [
            define("d_raw", {"ssn": "d_root.ssn"}),
            define("d_people", {"id": [], "ssn": "d_raw.ssn"}, **HIDING_SSN),
            define("d_export", {"x": "d_people.ssn"}),
            define("d_ids", {"x": "d_people.id", "n": source("d_people.ssn", "AGGREGATION", description="count")}),
            define("d_export", tags=NOBODY, at=2),
            define("d_tagged", fields=["mail"], tags=[tag("pii", field="mail")]),
            define("d_view", {"mail": "d_tagged.mail"}, tags=ALL),
        ]
    )
    assert of(shared, "d_people", at=1) == of(shared, "d_export", at=1) == ({}, {("NO_GRANTS", "d_export")})
    assert of(shared, "d_people") == of(shared, "d_ids") == ({}, set())
    assert of(shared, "d_view") == ({}, {("NO_GRANTS", "d_tagged")})


def test_a_gap_counts_only_where_protected_data_may_cross_it(shared):
    shared.send(
        [
            define(
                "e_people", fields=["id", "ssn"], tags=grant("analyst", visible=["id"]) + grant("hr", visible=["*"])
            ),
            write("e1", "e_middle", inputs=["e_people"], fields=["tax_number"], tags=NOBODY),
            write("e2", "e_report", inputs=["e_middle"], fields=["number"], tags=ALL),
            define("e_clean", {"id": "e_people.id"}, tags=ALL),
            define("e_prices", fields=["price"], tags=ALL),
            write("e3", "e_offers", inputs=["e_prices"], fields=["price"], tags=ALL),
        ]
    )
    assert of(shared, "e_people") == of(shared, "e_report", role="analyst") == ({}, {(GAP, "e_middle")})
    assert of(shared, "e_people", role="hr") == of(shared, "e_clean") == of(shared, "e_offers") == ({}, set())


def test_a_gap_before_a_protected_field_may_hide_its_origin(shared):
    shared.send(
        [
            define("f_raw", fields=["id", "ssn", "tax"]),
            write("f", "f_people", inputs=["f_raw"], **HIDING_SSN),
            define("f_same", {"x": "f_raw.ssn"}, tags=ALL),
            define("f_other", {"x": "f_raw.tax"}, tags=ALL),
        ]
    )
    spots = {(GAP, "f_people")}
    assert of(shared, "f_same") == ({("analyst", "f_people.ssn", "f_same.x"): ("SAME_ORIGIN", False)}, spots)
    assert of(shared, "f_other") == ({}, spots)


def test_a_table_with_no_schema_may_hide_columns_that_nothing_names(shared):
    shared.send(
        [
            define("j_people", tags=grant("analyst", visible=["id"])),
            write("j1", "j_copy", inputs=["j_people"], tags=ALL),
            define("j_open", tags=ALL),
            write("j2", "j_more", inputs=["j_open"], tags=ALL),
        ]
    )
    assert of(shared, "j_people") == of(shared, "j_copy") == ({}, {(GAP, "j_copy")})
    assert of(shared, "j_open") == of(shared, "j_more") == ({}, set())


def test_a_view_of_which_nothing_is_known_may_show_anything_in_its_namespace(shared):
    view = {"fields": ["x"], "tags": ALL, "datasetType": facet(datasetType="VIEW")}
    shared.send(
        [
            define(("g", "people"), **HIDING_SSN),
            define(("g", "silent"), **view),
            define(("g", "constants"), {"x": []}, **view),
            define(("g2", "elsewhere"), **view),
        ]
    )
    assert of(shared, ("g", "people")) == of(shared, ("g", "silent")) == ({}, {(GAP, "silent")})
    assert of(shared, ("g", "constants")) == of(shared, ("g2", "elsewhere")) == ({}, set())


def test_unread_sql_that_may_read_an_unlisted_table_may_show_anything_in_its_namespace(shared):
    scripts = {
        "called": ("CALL copy_people()", []),
        "dynamic": ("EXECUTE IMMEDIATE 'INSERT INTO dynamic SELECT ssn FROM ' || name", ["other"]),
        "unlisted": ("INSERT INTO unlisted SELECT ssn FROM u_people", ["other"]),
        "loaded": ("COPY loaded FROM '/data/file.csv'", []),
        "starred": ("INSERT INTO starred SELECT * EXCEPT (y) FROM other", ["other"]),
    }
    events = [define(("u", "u_people"), **HIDING_SSN)]
    for name, (query, inputs) in scripts.items():
        read, sql = [("u", it) for it in inputs], {"sql": facet(query=query)}
        events += [define(("u", name), tags=ALL), write(f"u {name}", ("u", name), inputs=read, job_facets=sql, at=1)]
    shared.send(events)
    blind = {("SQL_NOT_READ", it) for it in ("called", "dynamic", "unlisted")}
    assert of(shared, ("u", "u_people")) == ({}, blind)
    assert of(shared, ("u", "called")) == ({}, {("SQL_NOT_READ", "called")})
    assert of(shared, ("u", "loaded")) == of(shared, ("u", "u_people"), at=0.5) == ({}, set())


def test_a_column_that_a_run_adds_is_hidden_until_it_is_granted(shared):
    shared.send(
        [
            define("h1", fields=["id", "old"], tags=grant("analyst", visible=["id"])),
            write("h", "h1", {"id": [], "old": [], "new": []}, at=1),
            define("h1", fields=["id"], tags=grant("analyst", visible=["id"]), at=2),
            define("h2", {"old": "h1.old", "new": "h1.new"}, tags=ALL),
        ]
    )
    assert of(shared, "h2")[0] == {("analyst", "h1.new", "h2.new"): ("DOWNSTREAM", True)}


def test_under_a_whole_table_grant_an_exposure_ends_with_its_column(shared):
    leak = {("analyst", "i1.ssn", "i2.copy"): ("DOWNSTREAM", True)}
    shared.send(
        [
            define("i1", **HIDING_SSN),
            define("i2", fields=["id", "copy"], tags=ALL),
            write("i", "i2", {"id": "i1.id", "copy": "i1.ssn"}, at=1),
            define("i2", fields=["id"], tags=ALL, at=2),
        ]
    )
    assert (of(shared, "i2", at=1.5)[0], of(shared, "i2")[0]) == (leak, {})
    shared.send(write("i", "i2", {"id": "i1.id", "copy": "i1.ssn"}, at=3))
    assert of(shared, "i2")[0] == leak


def test_a_whole_table_grant_and_a_table_that_nobody_reads(server):
    fields = {"id": "int", "mail": "text", "pay": "int", "home": ["city", "street"]}
    hidden = [tag("acl.role.analyst", "hidden", it) for it in ("pay", "home.street")]
    tags = grant("analyst", visible=["*"], masked=["MAIL"]) + hidden + grant("guest", visible=["id"], masked=["*"])
    server.send([define("t", fields=fields, tags=tags), define("closed", fields=["x"], tags=NOBODY)])
    server.send(write("add", "t", {"later": "closed.x"}, at=1))
    query = """query($at: DateTime) { roles { name }
      accessMatrix(namespace: "db", at: $at) { rows { field { name } visibility } }
      later: field(namespace: "db", dataset: "t", field: "later") { access { role visibility } }
      star: field(namespace: "db", dataset: "t", field: "*") { name } }"""
    answer = server.query(query)
    seen = {row["field"]["name"]: " ".join(row["visibility"]) for row in answer["accessMatrix"]["rows"]}
    assert seen == {
        "x": "HIDDEN HIDDEN",
        "id": "VISIBLE VISIBLE",
        "mail": "MASKED MASKED",
        "pay": "HIDDEN MASKED",
        "home": "PARTIAL MASKED",
        "home.city": "VISIBLE MASKED",
        "home.street": "HIDDEN MASKED",
        "later": "VISIBLE MASKED",
    }
    assert [it["visibility"] for it in answer["later"]["access"]] == ["VISIBLE", "MASKED"]
    assert (answer["star"], answer["roles"]) == (None, [{"name": "analyst"}, {"name": "guest"}])
    assert len(server.query(query, at=time(0.5))["accessMatrix"]["rows"]) == len(seen) - 1
    assert server.cli("who-sees", "closed", "x").stdout == "No role can read closed.x.\n"


@pytest.mark.parametrize("order", [1, -1])
def test_the_graph_draws_a_whole_table_grant_to_later_columns(neo4j_database, start_server, order):
    server = start_server(**neo4j_database.settings)
    events = [
        define("t", fields=["id", "mail"], tags=grant("analyst", visible=["*"], masked=["mail"])),
        write("add", "t", {"later": "s.x"}, at=1),
        define("t", fields=["id", "mail"], tags=grant("analyst", visible=["*"]), at=2),
    ]
    for event in events[::order]:
        server.send(event)
    rows = neo4j_database.cypher("MATCH (:Role)-[it:SEES|SAW]->(f:Field) RETURN type(it), f.name, it.visibility")
    now = {("SEES", name, "VISIBLE") for name in ("id", "mail", "later")}
    assert {tuple(row.values()) for row in rows} == now | {("SAW", "mail", "MASKED")}


@pytest.mark.parametrize(("kind", "subtype"), [("COPY", ""), ("SQL", "IDENTITY"), ("CUSTOM", "FILTER")])
def test_a_transformation_type_that_the_spec_lacks_may_carry_the_value(shared, kind, subtype):
    people, copy = f"{kind}_people", f"{kind}_copy"
    event = write(copy, copy, {"x": f"{people}.ssn"}, at=1)
    (edge,) = event["outputs"][0]["facets"]["columnLineage"]["fields"]["x"]["inputFields"]
    edge["transformations"] = [{"type": kind, "subtype": subtype}]
    shared.send([define(people, **HIDING_SSN), define(copy, fields=["x"], tags=ALL), event])
    leak = {("analyst", f"{people}.ssn", f"{copy}.x"): ("DOWNSTREAM", False)}
    assert of(shared, people) == of(shared, copy) == (leak, set())


def sql_job(space, name, query, inputs=(), output=None, columns=None, at=1):
    read, sql = [(space, it) for it in inputs], {"sql": facet(query=query)}
    return write(f"{space} {name}", (space, output or name), columns, inputs=read, job_facets=sql, at=at)


@pytest.mark.parametrize(
    ("space", "more", "is_blind"),
    [
        ("copies", "CREATE TABLE extra AS SELECT ssn FROM people", True),
        ("calls", "CALL copy_people()", True),
        ("tidies", "CREATE TABLE extra AS SELECT ssn FROM people; DROP TABLE extra", False),
    ],
)
def test_sql_that_does_more_than_the_stated_lineage_is_a_blind_spot(shared, space, more, is_blind):
    query, people = f"INSERT INTO ids (id) SELECT id FROM people; {more}", (space, "people")
    event = sql_job(space, "ids", query, ["people"], columns={})
    edge = {"namespace": space, "name": "people", "field": "id", "transformations": [{"type": "DIRECT"}]}
    event["outputs"][0]["facets"]["columnLineage"]["fields"] = {"id": {"inputFields": [edge]}}
    shared.send([define(people, **HIDING_SSN), define((space, "ids"), fields=["id"], tags=ALL), event])
    assert of(shared, people) == ({}, {("SQL_NOT_READ", "ids")} if is_blind else set())


@pytest.mark.parametrize("space", ["added", "renamed"])
def test_a_star_after_an_earlier_job_altered_the_table(shared, space):
    change = "ADD COLUMN x text" if space == "added" else "RENAME COLUMN y TO x"
    filled = "x" if space == "added" else "y"
    shared.send(
        [
            define((space, "people"), **HIDING_SSN),
            define((space, "mid"), fields=["id", "y"], tags=NOBODY),
            define((space, "copy"), tags=ALL),
            sql_job(space, "alter", f"ALTER TABLE mid {change}", output="mid", at=1 if space == "added" else 3),
            sql_job(space, "mid", f"INSERT INTO mid ({filled}) SELECT ssn FROM people", ["people"], at=2),
            sql_job(space, "copy", "CREATE TABLE copy AS SELECT * FROM mid", ["mid"], at=4),
        ]
    )
    found, blind = of(shared, (space, "copy"))
    assert ("analyst", "people.ssn", "copy.x") in found if space == "added" else ("SQL_NOT_READ", "mid") in blind


def test_a_job_that_lists_no_output_and_may_have_one_is_a_blind_spot(shared):
    def reader(name, query, **facets):
        return run_event(f"no {name}", inputs=[("no", name)], job_facets={"sql": facet(query=query)}, at=1, **facets)

    failed = {"extractionError": facet(totalTasks=1, failedTasks=1, errors=[])}
    shared.send(
        [
            *(define(("no", it), **HIDING_SSN) for it in ("copied", "failed", "tested")),
            reader("copied", "-- nightly\nCREATE OR REPLACE TABLE extra AS SELECT ssn FROM copied"),
            reader("failed", "SELECT 1", run_facets=failed),
            reader("tested", "SELECT count(*) FROM tested WHERE note = 'insert into x' -- create table"),
        ]
    )
    assert of(shared, ("no", "copied")) == ({}, {("SQL_NOT_READ", "copied")})
    assert of(shared, ("no", "failed")) == ({}, {("APPROXIMATE", "failed")})
    assert of(shared, ("no", "tested")) == of(shared, ("no", "copied"), at=0.5) == ({}, set())
