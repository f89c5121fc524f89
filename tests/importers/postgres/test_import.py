"""What `import-postgres` puts in the graph, from a real PostgreSQL."""

import json
from pathlib import Path

import pytest

DATASETS = """{ datasets { items {
  name namespace type description dropped facets source { alias kind uri }
  fields { name type description } grants { role capabilities visibleFields }
} } }"""
EDGES = """query($field: FieldRef!, $direction: Direction!) {
  fieldLineage(field: $field, direction: $direction, depth: 1, indirect: false) {
    blindSpots { message }
    edges { source { name dataset { name } } target { name dataset { name } } }
} }"""


def datasets(server):
    items = server.query(DATASETS)["datasets"]["items"]
    return {each["name"].removeprefix("shop."): each for each in items if not each["dropped"]}


def grants(dataset):
    """Without the superuser."""
    held = (each for each in dataset["grants"] if each["role"] != "lineage")
    return {each["role"]: (",".join(each["capabilities"]), *each["visibleFields"]) for each in held}


def neighbours(server, database, dataset, field, direction="BACKWARD"):
    named = {"namespace": database.namespace, "dataset": f"shop.{dataset}", "field": field}
    found = server.query(EDGES, field=named, direction=direction)["fieldLineage"]
    assert not found["blindSpots"]
    ends = (edge["source" if direction == "BACKWARD" else "target"] for edge in found["edges"])
    return {f"{end['dataset']['name'].removeprefix('shop.')}.{end['name']}" for end in ends} - {f"{dataset}.{field}"}


def leaks(server):
    """By role and exposed dataset. With the blind spots, as printed."""
    done = server.cli("audit", "--format", "json")
    found = json.loads(done.stdout)
    assert done.exit_code == bool(found) and all(each["certain"] for each in found)
    spots = [line.strip() for line in done.stderr.splitlines() if line.startswith("  ")]
    return {(each["role"], each["exposed"]["dataset"].rpartition(".")[2]) for each in found}, spots


def test_an_audit_finds_five_leaks_and_passes_two_safe_views(database, server):
    database.run((Path(__file__).parent / "clinic.sql").read_text())
    done = server.cli("import-postgres", database.dsn)
    assert done.stdout.startswith("Imported 2 tables, 7 views and 6 roles of shop to ")
    views = ("reminders", "first_diagnosis", "ward_phones", "open_data")
    others = {("reception", "waiting_room"), *((role, "open_data") for role in ("reception", "importer", "public"))}
    assert leaks(server) == ({(role, view) for role in ("researcher", "intern") for view in views} | others, [])
    assert database.import_to(server) == "nothing has changed."

    database.run("DROP VIEW reports.open_data, reports.waiting_room; REVOKE researcher FROM intern")
    database.run("CREATE OR REPLACE VIEW reports.reminders AS SELECT ward, md5(phone) AS dial FROM records.patients")
    database.import_to(server)
    assert leaks(server) == ({("researcher", "first_diagnosis"), ("researcher", "ward_phones")}, [])
    history = server.query('{ datasets(name: "shop.records.patients") { items { grantHistory { role until } } } }')
    assert [each["role"] for each in history["datasets"]["items"][0]["grantHistory"] if each["until"]] == ["intern"]


def test_the_public_example_of_five_leaks(database, embedded_server, corpus):
    if not (example := corpus.parent / "examples/postgres-leaks.sql").exists():
        pytest.skip("the example is not beside the corpus")
    database.run(example.read_text())
    database.import_to(embedded_server)
    found, spots = leaks(embedded_server)
    assert {view for _, view in found} == {"newsletter", "ssn_max", "all_emails", "order_customers", "ssn_public"}
    assert not spots


def test_relations_arrive_with_their_types_comments_and_source(database, embedded_server):
    database.run("""
        CREATE SCHEMA "a.b"; CREATE TYPE mood AS ENUM ('calm'); CREATE ROLE "Ünï.rls"; CREATE ROLE password;
        CREATE TABLE "a.b"."T" (id serial, gone int, "Price €" numeric(9, 2), moods mood[], "*" varchar(3));
        ALTER TABLE "a.b"."T" DROP COLUMN gone;
        COMMENT ON TABLE "a.b"."T" IS 'Prices'; COMMENT ON COLUMN "a.b"."T".moods IS 'How it feels';
        GRANT USAGE ON SCHEMA "a.b" TO "Ünï.rls", password;
        GRANT SELECT ("*"), UPDATE (id), DELETE ON "a.b"."T" TO "Ünï.rls"; GRANT INSERT ON "a.b"."T" TO password;
        CREATE TABLE "a.b".t (); CREATE TEMPORARY TABLE scratch (x int); CREATE INDEX ON "a.b"."T" (id);
        CREATE VIEW v ("{odd} :relid 1") AS SELECT "Price €" FROM "a.b"."T"; GRANT SELECT ON v TO password;
        CREATE MATERIALIZED VIEW m AS SELECT relname FROM pg_class WITH NO DATA;
        CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE FOREIGN TABLE f (x int) SERVER s;
        CREATE VIEW loop AS SELECT 1 AS x; CREATE OR REPLACE VIEW loop AS SELECT x FROM loop;
        GRANT SELECT ON loop TO PUBLIC;
        ALTER DATABASE shop SET quote_all_identifiers = on; ALTER DATABASE shop SET search_path = "a.b";
    """)
    database.import_to(embedded_server)
    found = datasets(embedded_server)
    assert {name: (it["type"], it["facets"].get("datasetType", {}).get("subType")) for name, it in found.items()} == {
        '"a.b".T': ("TABLE", None),
        '"a.b".t': ("TABLE", None),
        "public.v": ("VIEW", None),
        "public.loop": ("VIEW", None),
        "public.m": ("VIEW", "MATERIALIZED"),
        "public.f": ("TABLE", "EXTERNAL"),
        "pg_catalog.pg_class": (None, None),
    }
    table = found['"a.b".T']
    assert (table["namespace"], table["description"]) == (database.namespace, "Prices")
    assert table["source"] == {"alias": "shop", "kind": "POSTGRES", "uri": f"{database.namespace}/shop"}
    assert [tuple(each.values()) for each in table["fields"]] == [
        ("id", "integer", None),
        ("Price €", "numeric(9,2)", None),
        ("moods", "public.mood[]", "How it feels"),
        ("*", "character varying(3)", None),
    ]
    assert grants(table) == {"Ünï.rls": ("delete,select,update", "*"), "password": ("insert",)}
    matrix = embedded_server.cli("matrix", table["name"]).stdout.splitlines()[1:]
    assert [row.count("VISIBLE") for row in matrix] == [1, 1, 1, 2], "a column named * is not all columns"
    assert (grants(found["public.v"]), grants(found["public.loop"])) == ({"password": ("select", "*")}, {})
    assert neighbours(embedded_server, database, "public.v", "{odd} :relid 1") == {'"a.b".T.Price €'}


def test_partitions_and_child_tables_share_rows_with_their_parents(database, embedded_server):
    server = embedded_server
    database.run("""
        CREATE ROLE clerk;
        CREATE TABLE pay (year int, wage int) PARTITION BY LIST (year);
        CREATE TABLE pay_1 PARTITION OF pay FOR VALUES IN (1); CREATE TABLE pay_2 PARTITION OF pay FOR VALUES IN (2);
        CREATE TABLE pay_3 PARTITION OF pay FOR VALUES IN (3);
        GRANT SELECT (year) ON pay TO clerk; GRANT SELECT ON pay_1 TO clerk;
        CREATE TABLE mother (m int); CREATE TABLE father (f int); CREATE TABLE child (c int) INHERITS (mother, father);
    """)
    database.import_to(server)
    parts = {f"public.pay_{n}.wage" for n in (1, 2, 3)}
    assert neighbours(server, database, "public.pay", "wage") == parts
    assert neighbours(server, database, "public.pay", "wage", "FORWARD") == parts
    assert neighbours(server, database, "public.father", "f") == {"public.child.f"}
    assert neighbours(server, database, "public.child", "m") == set()
    assert leaks(server) == ({("clerk", "pay_1")}, [])

    database.run("ALTER TABLE pay DETACH PARTITION pay_1; DROP TABLE pay_2; ALTER TABLE child NO INHERIT father")
    database.import_to(server)
    assert neighbours(server, database, "public.pay", "wage") == {"public.pay_3.wage"}
    assert (
        neighbours(server, database, "public.pay_1", "wage")
        == neighbours(server, database, "public.father", "f")
        == set()
    )
    assert {name for name in datasets(server) if "pay" in name} == {"public.pay", "public.pay_1", "public.pay_3"}
    assert leaks(server) == (set(), [])


def test_a_function_that_may_read_tables_is_a_blind_spot_until_its_view_goes(database, embedded_server):
    database.run("""
        CREATE ROLE clerk; CREATE TABLE staff (id int, wage int); GRANT SELECT (id) ON staff TO clerk;
        CREATE FUNCTION top() RETURNS int SECURITY DEFINER STABLE LANGUAGE sql AS 'SELECT max(wage) FROM public.staff';
        CREATE FUNCTION twice(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2 * $1';
        CREATE VIEW v AS SELECT twice(id) AS id, top() FROM staff; GRANT SELECT ON v TO clerk;
    """)
    database.import_to(embedded_server)
    found, spots = leaks(embedded_server)
    assert not found and len(spots) == 1 and "shop.public.top()" in spots[0]

    database.run("DROP VIEW v; CREATE TABLE v (id int)")
    database.import_to(embedded_server)
    assert leaks(embedded_server) == (set(), [])
    assert datasets(embedded_server).keys() == {"public.staff", "public.v"}
    assert neighbours(embedded_server, database, "public.v", "id") == set()


def test_a_file_joins_another_producers_tables_under_the_namespace_given(database, start_server, tmp_path):
    server, namespace = start_server(role_prefix="who."), "postgres://warehouse:5432"
    database.run("CREATE TABLE t (x int); CREATE VIEW v AS TABLE t; GRANT SELECT ON v TO importer")
    flags = ("--output", tmp_path / "events.ndjson", "--namespace", namespace, "--role-prefix", "who.")
    database.import_to(server, *flags)
    assert datasets(server) == {}
    assert database.import_to(server, *flags) == "nothing has changed."
    assert server.cli("ingest", tmp_path / "events.ndjson").exit_code == 0
    lineage = {
        "fields": {
            "x": {"inputFields": [{"namespace": "postgresql://WAREHOUSE", "name": "shop.public.v", "field": "x"}]}
        }
    }
    copy = {"namespace": namespace, "name": "shop.public.copy", "facets": {"columnLineage": lineage}}
    server.send({"eventTime": "2026-03-02T10:00:00Z", "producer": "test", "dataset": copy})
    database.namespace = namespace
    assert neighbours(server, database, "public.v", "x", "FORWARD") == {"public.copy.x"}
    assert neighbours(server, database, "public.v", "x") == {"public.t.x"}
    assert grants(datasets(server)["public.v"]) == {"importer": ("select", "*")}
