"""`import-grants`, on exports from PostgreSQL and on tables as people save them."""

import gzip
import json
import subprocess

import pytest
from click.testing import CliRunner

from graph_lineage.cli.main import main
from tests.support.postgres import find_programs

NS = "postgres://db:5432"
CLEAN = """role,dataset,column,privilege
analyst,shop.core.people,id,select
analyst,shop.core.people,email,update
hr,shop.core.people,,select
hr,shop.core.orders,,insert
"""
CLEAN_TAGS = {
    "shop.core.orders": {"hr": "insert"},
    "shop.core.people": {"analyst": "select,update id", "hr": "select *"},
}
SNOWFLAKE = """\
CREATED_ON,MODIFIED_ON,PRIVILEGE,GRANTED_ON,NAME,TABLE_CATALOG,TABLE_SCHEMA,GRANTED_TO,GRANTEE_NAME,GRANT_OPTION,GRANTED_BY,DELETED_ON
T,T,SELECT,TABLE,PEOPLE,DW,CORE,ROLE,READER,false,ADMIN,
T,T,SELECT,TABLE,PAY,DW,CORE,ROLE,READER,false,ADMIN,2026-02-01 08:00:00.000 -0800
T,T,SELECT,MATERIALIZED_VIEW,TOTALS,DW,MART,DATABASE_ROLE,VIEWER,false,ADMIN,
T,T,USAGE,DATABASE_ROLE,VIEWER,DW,,ROLE,ANALYST,false,ADMIN,
T,T,USAGE,DATABASE_ROLE,VIEWER,OTHER,,ROLE,STRANGER,false,ADMIN,
T,T,USAGE,ROLE,READER,,,ROLE,ANALYST,false,ADMIN,
T,T,USAGE,ROLE,ANALYST,,,ROLE,LEAD,false,ADMIN,
T,T,USAGE,ROLE,READER,,,ROLE,FORMER,false,ADMIN,2026-02-01 08:00:00.000 -0800
T,T,OWNERSHIP,ROLE,READER,,,ROLE,ADMIN,true,ADMIN,
T,T,OWNERSHIP,VIEW,A.B,DW,MART,ROLE,ADMIN,true,ADMIN,
T,T,USAGE,WAREHOUSE,PEOPLE,,,ROLE,STRANGER,false,ADMIN,
T,T,CREATE TABLE,SCHEMA,CORE,DW,CORE,ROLE,STRANGER,false,ADMIN,
"""


def written(tmp_path, content, *flags):
    """The result, and for each dataset and role its privileges and visible columns."""
    file = tmp_path / "grants.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    result = CliRunner().invoke(main, ["import-grants", str(file), "--namespace", NS, "-o", "-", *flags])
    found = {}
    for dataset in filter(None, (json.loads(line).get("dataset") for line in result.stdout.splitlines())):
        roles = found[dataset["name"]] = {}
        for tag in dataset["facets"]["tags"]["tags"]:
            role = tag["key"].removeprefix("acl.role.")
            roles[role] = f"{roles[role]} {tag['field']}" if "field" in tag else tag["value"]
    return result, found


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeffsep=;\r\nGrants, March;;;\r\n\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n;;;\r\n"),
        CLEAN.replace(",", "\t").replace("select", "Select").encode("utf-16"),
        gzip.compress(
            CLEAN.replace("role,dataset,column,privilege", '"Role Name", "DATASET", Column , Privilege').encode()
        ),
        CLEAN.replace(",,", ",NULL,").replace(",", " | ").replace("privilege\n", "privilege\n---+---\n") + "(4 rows)\n",
        "".join(f"|{line.replace(',', '|')}|\n" for line in CLEAN.splitlines()),
        CLEAN[: CLEAN.index("hr")]
        + "privilege,grantee,table_schema,table_name,table_catalog\nSELECT,hr,core,people,shop\n"
        "INSERT,hr,core,orders,shop",
        CLEAN.replace("\n", ',"a remark\nof two lines"\n').replace('"a remark\nof two lines"', "remark", 1),
    ],
    ids=["clean", "spreadsheet", "utf-16", "gzip", "psql", "bars", "two-exports", "remarks"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert written(tmp_path, content)[1] == CLEAN_TAGS


def test_snowflakes_roles_inherit_and_its_other_rows_are_counted(tmp_path):
    result, found = written(tmp_path, SNOWFLAKE)
    assert found == {
        "DW.CORE.PEOPLE": dict.fromkeys(["READER", "ANALYST", "LEAD"], "select *"),
        "DW.CORE.PAY": {"": "none"},
        "DW.MART.TOTALS": dict.fromkeys(["DW.VIEWER", "ANALYST", "LEAD"], "select *"),
        'DW.MART."A.B"': {"ADMIN": "delete,insert,ownership,references,select,truncate,update *"},
    }
    assert "Rows left out: 2 revoked, 1 on a WAREHOUSE, 1 on a SCHEMA." in result.stderr


def test_short_names_are_completed(tmp_path):
    content = "role,table,privilege\na,t,select\na,s.t,select\na,d.s.t,select\n"
    assert set(written(tmp_path, content, "--database", "db", "--schema", "main")[1]) == {
        "db.main.t",
        "db.s.t",
        "d.s.t",
    }
    mysql = "GRANTEE,TABLE_CATALOG,TABLE_SCHEMA,TABLE_NAME,PRIVILEGE_TYPE\n'app'@'%',def,shop,t,SHOW VIEW\n"
    assert written(tmp_path, mysql)[1] == {"shop.t": {"'app'@'%'": "show view"}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\n" + CLEAN + "\nhr,shop.core.pay,,selct\n", "line 9: SELCT is no privilege"),
        (CLEAN + ",shop.core.pay,,select\n", "line 6: it has no role"),
        (CLEAN + "hr,,,select\n", "line 6: it has no dataset"),
        (CLEAN + "hr,shop..pay,,select\n", "line 6: a part of the name shop..pay is empty"),
        (CLEAN + "hr,shop.core.pay,,\n", "line 6: it has no privilege"),
        (CLEAN + "hr,shop.core.pay,select\n", "line 6: it has 3 cells, and the header has 4"),
        (CLEAN + "hr,shop.core.pay,,select,insert\n", "line 6: it has 5 cells"),
        (CLEAN.replace("id,", '"id,'), "line 2: a quote is not closed"),
        (CLEAN.replace("people", "people\0", 1), "has a control character"),
        (CLEAN + "(5 rows)\n", "line 6: it counts 5 rows, and there are 4"),
        (CLEAN + "x" * 200_000, "line 6: it cannot be split into cells"),
        (CLEAN.replace("column", "role"), "line 1: two columns are called role"),
        (SNOWFLAKE.replace("2026-02-01 08:00:00.000 -0800", "####"), "line 3: DELETED_ON is ####"),
        (SNOWFLAKE.replace("PEOPLE,DW,CORE", "PEOPLE,DW,"), "line 2: it has no schema for PEOPLE"),
        ("namespace,role,dataset,privilege\nother,hr,t,select\n", "line 2: its namespace is other"),
        (CLEAN.replace("privilege", "right"), "the header at line 1 has no column called privilege_type or"),
        (CLEAN.partition("\n")[2], "no header in the first 51 lines"),
        (CLEAN.partition("\n")[0], "an empty list would revoke every grant"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged or unfinished gzip"),
    ],
    ids=lambda each: each[:24] if isinstance(each, str) and "\n" not in each else "",
)
def test_a_bad_row_is_named_and_nothing_is_written(tmp_path, content, message):
    result, _ = written(tmp_path, content)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def send(server, content, *flags):
    return server.cli("import-grants", "-", "--namespace", NS, *flags, input=content)


def visible(server, role):
    query = "query($roles: [String!]!) { datasets { items { name fields { name visibility(roles: $roles) } } } }"
    items = server.query(query, roles=[role])["datasets"]["items"]
    return {
        f"{it['name']}.{field['name']}" for it in items for field in it["fields"] if field["visibility"] == "VISIBLE"
    }


def define(server, name, time="2026-03-02T10:00:00Z", **facets):
    dataset = {"namespace": NS, "name": name, "facets": facets}
    server.send({"eventTime": time, "producer": "https://example.com/catalog", "dataset": dataset})


def schema(*names):
    return {"fields": [{"name": name, "type": "text"} for name in names]}


def test_grants_come_and_go_and_leave_the_rest_of_a_dataset_alone(server):
    source = {"namespace": NS, "name": "shop.raw.people", "field": "mail"}
    define(server, "shop.core.orders", schema=schema("total"))
    define(
        server,
        "shop.core.people",
        schema=schema("id", "email"),
        tags={"tags": [{"key": "pii", "value": "true", "field": "email"}]},
        documentation={"description": "Everyone"},
        datasetType={"datasetType": "VIEW"},
        columnLineage={"fields": {"email": {"inputFields": [source]}}},
    )
    query = """query($ns: String!) {
      dataset(namespace: $ns, name: "shop.core.people") { type description fields { name type tags { key } } }
      fieldLineage(field: {namespace: $ns, dataset: "shop.core.people", field: "email"}) {
        edges { source { name } } } }"""
    before = server.query(query, ns=NS)
    assert before["fieldLineage"]["edges"] and before["dataset"]["fields"][1]["tags"]

    assert send(server, CLEAN).stdout.startswith("Imported the grants of 2 roles on 2 datasets")
    assert visible(server, "analyst") == {"shop.core.people.id"}
    assert visible(server, "hr") == {"shop.core.people.id", "shop.core.people.email"}
    assert server.query(query, ns=NS) == before
    assert "nothing has changed" in send(server, CLEAN).stdout

    position = server.service.journal.last_position
    assert send(server, "role,dataset,privilege\nhr,shop.core.orders,select\nhr,,select\n").exit_code == 1
    assert server.service.journal.last_position == position

    result = send(server, "role,dataset,privilege\nhr,SHOP.CORE.ORDERS,select\nx,shop.core.typo,select\n")
    assert "SHOP.CORE.ORDERS is taken for shop.core.orders" in result.stderr
    assert "Not yet in the graph: shop.core.typo." in result.stderr
    assert (visible(server, "analyst"), visible(server, "hr")) == (set(), {"shop.core.orders.total"})
    assert server.query(query, ns=NS) == before


def test_a_part_of_a_name_is_quoted_only_for_a_dot_as_import_postgres_does(tmp_path):
    rows = 'grantee,table_catalog,table_schema,table_name,privilege_type\nhr,shop,a.b,"pipes 12""",SELECT\n'
    assert list(written(tmp_path, rows)[1]) == ['shop."a.b".pipes 12"']


def test_a_table_that_was_made_again_gets_its_grants_back_and_a_dropped_one_stays_dropped(embedded_server):
    def sql(text):
        assert embedded_server.cli("import-sql", "-", "--namespace", NS, input=text).exit_code == 0

    grants = "role,dataset,privilege\nhr,public.a,select\n"
    sql("CREATE TABLE a (x int); CREATE TABLE b (x int)")
    send(embedded_server, grants + "hr,public.b,select\n")
    sql("CREATE TABLE a (x int, y int); CREATE TABLE b (x int)")
    assert visible(embedded_server, "hr") == {"public.a.x", "public.a.y", "public.b.x"}
    sql("CREATE TABLE other (x int)")
    sql("CREATE TABLE a (x int)")
    send(embedded_server, grants)
    assert visible(embedded_server, "hr") == {"public.a.x"}
    assert embedded_server.query(
        'query($ns: String!) { dataset(namespace: $ns, name: "public.b") { dropped } }', ns=NS
    ) == {"dataset": {"dropped": True}}


def test_exports_of_two_databases_do_not_revoke_each_other(embedded_server):
    for database in ("one", "two"):
        define(embedded_server, f"{database}.s.t", schema=schema("x"))
        send(
            embedded_server, f"grantee,table_catalog,table_schema,table_name,privilege_type\nhr,{database},s,t,SELECT\n"
        )
    assert visible(embedded_server, "hr") == {"one.s.t.x", "two.s.t.x"}


def test_postgresqls_own_dump_and_exports_give_the_access_that_it_enforces(postgres, embedded_server, tmp_path):
    def program(name, *arguments):
        return subprocess.run(
            [find_programs() / name, postgres.uri, *arguments], check=True, capture_output=True, text=True
        ).stdout

    setup = """CREATE ROLE files_analyst; CREATE ROLE files_hr; CREATE SCHEMA files;
        CREATE TABLE files.people (id serial PRIMARY KEY, "E-mail, work" text, ssn text);
        INSERT INTO files.people VALUES (1, 'it''s; a "value"', NULL);
        CREATE VIEW files."Open" AS SELECT id, lower(ssn) AS code FROM files.people;
        GRANT SELECT (id, "E-mail, work"), UPDATE (ssn) ON files.people TO files_analyst;
        GRANT ALL ON files.people TO files_hr; GRANT SELECT ON files."Open" TO PUBLIC;"""
    program("psql", "-c", setup)
    try:
        (tmp_path / "dump.sql").write_text(program("pg_dump", "--create", "--clean", "--schema=files"))
        exports = [tmp_path / "tables.csv", tmp_path / "columns.txt"]
        program("psql", "-c", f"\\copy (TABLE information_schema.role_table_grants) TO '{exports[0]}' CSV HEADER")
        program("psql", "-o", exports[1], "-c", "TABLE information_schema.column_privileges")
        readable = """SELECT concat_ws('.', table_catalog, table_schema, table_name, column_name)
            FROM information_schema.columns WHERE table_schema = 'files'
            AND has_column_privilege(%s, format('files.%%I', table_name), column_name::text, 'SELECT')"""
        expected = {role: {name for (name,) in postgres.sql(readable, role)} for role in ("files_analyst", "files_hr")}
    finally:
        program("psql", "-c", "DROP SCHEMA files CASCADE; DROP ROLE files_analyst, files_hr")
    assert list(map(len, expected.values())) == [4, 5]

    assert embedded_server.cli("import-sql", tmp_path / "dump.sql", "--namespace", NS).stderr.count("\n") == 1
    result = embedded_server.cli("import-grants", *exports, "--namespace", NS)
    assert (result.exit_code, "in a system schema" in result.stderr) == (0, True)
    assert {role: visible(embedded_server, role) for role in expected} == expected
    assert "ssn" in embedded_server.cli("audit", "--role", "files_analyst").stdout
