"""`import-sql` against a real server."""

import shutil

import pytest

from graph_lineage.cli.sql_files import read_sql
from graph_lineage.client import Client
from graph_lineage.importers.snapshot import Subject

NS = "postgres://db:5432"
SHOP = {
    "a_views.sql": """
        CREATE VIEW mart.contacts AS SELECT * FROM mart.people;
        CREATE VIEW mart.people AS SELECT id, lower(email) AS address FROM customers;
    """,
    "load/totals.sql": """
        CREATE TEMP TABLE sums AS SELECT customer_id, sum(amount) AS amount FROM orders GROUP BY 1;
        TRUNCATE totals;
        INSERT INTO totals SELECT * FROM sums;
    """,
    "tables.sql": """
        CREATE TABLE customers (id int PRIMARY KEY, email varchar(200) NOT NULL);
        CREATE TABLE orders (customer_id int REFERENCES customers, amount numeric(10, 2));
        CREATE TABLE totals (customer int, total numeric);
        COMMENT ON COLUMN customers.email IS 'Where to write';
    """,
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def run(server, *arguments):
    result = server.cli("import-sql", "--namespace", NS, "--database", "shop", *arguments)
    assert result.exit_code == 0, result.stderr
    return result


def short(name):
    return name.removeprefix("shop.").removeprefix("public.")


def tables(server):
    items = server.query("{ datasets { items { name dropped fields { name } } } }")["datasets"]["items"]
    return {short(it["name"]): " ".join(field["name"] for field in it["fields"]) for it in items if not it["dropped"]}


def origins(server, dataset, field):
    query = """query($field: FieldRef!) { fieldLineage(field: $field, direction: BACKWARD, indirect: false) {
        edges { source { name dataset { name } } } } }"""
    edges = server.query(query, field={"namespace": NS, "dataset": f"shop.{dataset}", "field": field})
    sources = (edge["source"] for edge in edges["fieldLineage"]["edges"])
    return {f"{short(it['dataset']['name'])}.{it['name']}" for it in sources}


def gaps(server):
    items = server.query("{ gaps { items { kind dataset { name } } } }")["gaps"]["items"]
    return {short(it["dataset"]["name"]): it["kind"] for it in items}


def test_a_folder_in_any_order_gives_schemas_and_lineage_and_follows_its_changes(server, tmp_path):
    folder = write(tmp_path / "sql", SHOP)
    result = run(server, folder)
    assert (result.stderr, gaps(server)) == ("", {})
    assert result.stdout.startswith("Imported 5 datasets and 3 jobs to ")
    assert tables(server) == {
        "customers": "id email",
        "orders": "customer_id amount",
        "totals": "customer total",
        "mart.people": "id address",
        "mart.contacts": "id address",
    }
    assert origins(server, "mart.contacts", "address") == {"mart.people.address", "customers.email"}
    assert origins(server, "public.totals", "total") == {"orders.amount"}
    query = """query($ns: String!) {
        field(namespace: $ns, dataset: "shop.public.customers", field: "email") { type description } }"""
    assert server.query(query, ns=NS)["field"] == {"type": "varchar(200)", "description": "Where to write"}

    assert "nothing has changed" in run(server, shutil.copytree(folder, tmp_path / "elsewhere" / "sql")).stdout

    (folder / "load/totals.sql").unlink()
    write(folder, {"a_views.sql": "CREATE VIEW mart.people AS SELECT id, 'x' AS address FROM customers"})
    run(server, folder)
    assert set(tables(server)) == {"customers", "orders", "totals", "mart.people"}
    assert origins(server, "public.totals", "total") == origins(server, "mart.people", "address") == set()
    assert gaps(server) == {}


def test_an_unchanged_view_is_read_again_when_its_table_changes(embedded_server, tmp_path):
    folder = write(tmp_path / "sql", {"t.sql": "CREATE TABLE t (a int)", "v.sql": "CREATE VIEW v AS SELECT * FROM t"})
    run(embedded_server, folder)
    run(embedded_server, write(folder, {"t.sql": "CREATE TABLE t (a int, b int)"}))
    assert origins(embedded_server, "public.v", "b") == {"t.b"}


def test_views_follow_the_renames_of_later_migrations(embedded_server, tmp_path):
    files = {
        "V1__init.sql": "CREATE TABLE users (id int, mail text, old text); CREATE TABLE junk (x int);",
        "V2__view.sql": "CREATE VIEW everyone AS SELECT * FROM users; CREATE VIEW m AS SELECT u.mail FROM users u;",
        "V2.1__add.sql": "ALTER TABLE users ADD COLUMN ssn text; DROP TABLE junk;",
        "V10__rename.sql": """ALTER TABLE users RENAME mail TO email; ALTER TABLE users RENAME TO people;
            ALTER VIEW m RENAME TO mails; ALTER VIEW mails RENAME COLUMN mail TO address;""",
        "V3__copy.sql": "CREATE TABLE ids AS SELECT id FROM users",
        "V11__rename.sql": "ALTER TABLE ids RENAME TO keys",
        "U10__rename.sql": "ALTER TABLE people RENAME TO users;",
    }
    result = run(embedded_server, write(tmp_path / "migrations", files))
    assert result.stderr == "migrations/U10__rename.sql: skipped, as it undoes a migration\n"
    assert tables(embedded_server) == {
        "people": "id email old ssn",
        "everyone": "id mail old",
        "mails": "address",
        "keys": "id",
    }
    assert origins(embedded_server, "public.everyone", "mail") == {"people.email"}
    assert origins(embedded_server, "public.keys", "id") == {"people.id"}
    assert origins(embedded_server, "public.mails", "address") == {"people.email"}
    assert gaps(embedded_server) == {}


def test_what_cannot_be_read_is_named_and_is_a_blind_spot_until_it_is_mended(embedded_server, tmp_path):
    good = {"tables.sql": "CREATE TABLE a (x int);\nCREATE TABLE b (x int);\nCREATE TABLE c (x int);"}
    folder = write(tmp_path / "sql", good)
    run(embedded_server, folder)
    bad = {
        "tables.sql": "CREATE TABLE a (x int);\nCREATE TABLE b (x int);\n\nCREATE TABLE c (x text DEFAULT 'oops);",
        "view.sql": "-- a comment\nCREATE VIEW v AS SELEKT x FROM a;\nCREATE VIEW w AS SELECT x FROM a WHERE;",
        "column.sql": "\nCREATE VIEW u AS SELECT nothing FROM a;",
        "insert.sql": "SELECT 1;\n\nINSERT INTO b SELECT x FROM a WHERE x ===== ;",
        "zwei.sql": "CREATE TABLE d (x int)\nCREATE TABLE e (x int);\nCREATE TABLE f (x int, y char(3);",
        "typo.sql": "CREATE TABEL g (x int);",
        "call.sql": "CALL elsewhere();",
        "junk.sql": "\n\n\n\nthis is no SQL;",
    }
    result = run(embedded_server, write(folder, bad))
    assert [line.partition(": ")[0] for line in result.stderr.splitlines()] == [
        *("sql/call.sql:1", "sql/column.sql:2", "sql/insert.sql:3", "sql/junk.sql:5", "sql/tables.sql:4"),
        *("sql/typo.sql:1", "sql/view.sql:2", "sql/view.sql:3", "sql/zwei.sql:3"),
    ]
    unknown = [f"(unknown tables written by sql/{name}.sql)" for name in ("call", "junk", "typo")]
    assert gaps(embedded_server) == dict.fromkeys([*"bcfuvw", *unknown], "SQL_NOT_READ")
    assert [tables(embedded_server)[name] for name in "cde"] == ["x"] * 3

    for name in bad:
        (folder / name).unlink()
    run(embedded_server, write(folder, good))
    assert (gaps(embedded_server), tables(embedded_server)) == ({}, {"a": "x", "b": "x", "c": "x"})


def test_scripts_are_followed_through_scratch_tables_triggers_and_schemas(embedded_server):
    script = """
        CREATE TABLE raw.orders (amount int); CREATE TABLE app.orders (amount int); CREATE TABLE app.log (was int);
        SET search_path TO app, public;
        CREATE TABLE totals_new AS SELECT sum(amount) AS total FROM orders;
        DROP TABLE IF EXISTS totals; ALTER TABLE totals_new RENAME TO totals;
        INSERT INTO orders SELECT amount FROM raw.orders;
        CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN INSERT INTO log VALUES (OLD.amount); RETURN NEW; END $$;
        CREATE TRIGGER audited AFTER UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION audit();
    """
    result = embedded_server.cli("import-sql", "-", "--namespace", NS, "--database", "shop", input=script)
    assert (result.stderr, gaps(embedded_server)) == ("", {})
    assert set(tables(embedded_server)) == {"raw.orders", "app.orders", "app.log", "app.totals"}
    sources = {"app.orders.amount", "raw.orders.amount"}
    assert origins(embedded_server, "app.totals", "total") == origins(embedded_server, "app.log", "was") == sources


def changes(server, *paths):
    with Client(server.url) as graph:
        events = read_sql(list(map(str, paths)), NS, graph=graph).events

    def state(event):
        if "job" in event:
            return "reads" if event.get("inputs") else "ends"
        facets = event["dataset"]["facets"]
        return " ".join(it["name"] for it in facets["schema"]["fields"]) if "schema" in facets else "dropped"

    return {(Subject.of(event).kind, short(Subject.of(event).name)): state(event) for event in events}


@pytest.mark.parametrize("in_git", [True, False])
def test_a_change_from_another_checkout_meets_the_imported_jobs(embedded_server, tmp_path, in_git):
    first, second = (
        (tmp_path / "one/db/sql", tmp_path / "two/db/sql") if in_git else (tmp_path / "old", tmp_path / "new")
    )
    for name in ("one", "two") * in_git:
        (tmp_path / name / ".git").mkdir(parents=True)
    run(embedded_server, write(first, SHOP))
    script = "db/sql/load/totals.sql" if in_git else "old/load/totals.sql"
    write(second, SHOP | {"a_views.sql": "CREATE VIEW mart.people AS SELECT * FROM customers"})

    assert changes(embedded_server, second / "load/totals.sql") == {("job", script): "reads"}
    assert changes(embedded_server, second / "a_views.sql") == {
        ("dataset", "mart.people"): "id email",
        ("job", "mart.people"): "reads",
        ("dataset", "mart.contacts"): "dropped",
        ("job", "mart.contacts"): "ends",
    }
    write(
        second,
        {"V2.sql": "ALTER TABLE customers DROP email; DROP TABLE orders; CREATE TABLE IF NOT EXISTS totals (z int)"},
    )
    assert changes(embedded_server, second / "V2.sql") == {
        ("dataset", "customers"): "id",
        ("dataset", "orders"): "dropped",
        ("dataset", "totals"): "customer total",
    }
    (second / "V2.sql").unlink()
    (second / "load/totals.sql").unlink()
    assert changes(embedded_server, second)["job", script] == "ends"


def test_a_change_is_read_as_the_next_import_will_read_it(embedded_server, tmp_path):
    files = {"t.sql": "CREATE TABLE IF NOT EXISTS t (a int, b int)", "u.sql": "CREATE TABLE u (a int)"}
    folder = write(tmp_path / "sql", files)
    run(embedded_server, folder)
    write(folder, {"t.sql": "CREATE TABLE IF NOT EXISTS t (a int)", "alter.sql": "ALTER TABLE u ADD z int"})
    assert changes(embedded_server, folder / "t.sql") == {("dataset", "t"): "a"}
    assert changes(embedded_server, folder) == {("dataset", "t"): "a", ("dataset", "u"): "a z"}

    run(embedded_server, folder)
    assert changes(embedded_server, folder / "u.sql")["dataset", "u"] == "a z"

    empty = embedded_server.cli("import-sql", write(folder, dict.fromkeys([*files], "")), "--namespace", NS)
    assert (empty.exit_code, tables(embedded_server)) == (1, {"t": "a", "u": "a z"})
