"""The tables and jobs that SQL files come to, with no server."""

import gzip
import random

import psycopg
import pytest

from graph_lineage.cli.sql_files import read_sql
from graph_lineage.model.errors import BadInput


def read(folder, files, scheme="postgres", **options):
    """Each dataset's columns, each job's inputs and outputs, and the notes."""
    (folder := folder / "sql").mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    snapshot = read_sql([str(folder)], f"{scheme}://db", **options)
    found = {}
    for event in snapshot.events:
        if "dataset" in event:
            fields = event["dataset"].get("facets", {}).get("schema", {}).get("fields", ())
            found[event["dataset"]["name"]] = ", ".join(f"{it['name']} {it.get('type', '')}".strip() for it in fields)
        elif "outputs" in event:
            sides = (" ".join(it["name"] for it in event[side]) for side in ("inputs", "outputs"))
            found[f"job {event['job']['name']}"] = " > ".join(sides)
    return found, snapshot.notes


SQL_SERVER = """USE [Sales]
GO
CREATE TABLE [dbo].[Orders]([Id] [int] IDENTITY(1,1) NOT NULL, [Key] nvarchar(max),
  CONSTRAINT [PK] PRIMARY KEY CLUSTERED ([Id] ASC)) ON [PRIMARY]
GO
IF OBJECT_ID('totals') IS NULL BEGIN CREATE TABLE totals (n money) END
ALTER TABLE [dbo].[Orders] ADD CONSTRAINT [DF] DEFAULT ((0)) FOR [Id]
ALTER TABLE orders ADD a int, b int, c int
ALTER TABLE orders DROP COLUMN a, b
ALTER TABLE orders ALTER COLUMN c bigint NOT NULL
EXEC sp_rename 'dbo.orders.c', 'd', 'COLUMN'
GO
CREATE PROCEDURE p AS
SELECT d INTO #t FROM Orders
INSERT INTO totals SELECT SUM(d) FROM #t
GO
EXEC p
DECLARE @s nvarchar(99) = 'UPDATE totals SET n = o.Id FROM Orders o'
EXEC(@s)
"""
MYSQL_DUMP = """USE `shop`;
CREATE TABLE `t` (`id` int unsigned NOT NULL, `key` enum('a','b'), PRIMARY KEY (`id`), KEY `k` (`key`)) ENGINE=InnoDB;
LOCK TABLES `t` WRITE; INSERT INTO `t` VALUES (1,'it\\'s'); UNLOCK TABLES;
ALTER TABLE t ADD z int AFTER id, ADD INDEX i (z), CHANGE `key` k char(3), DROP PRIMARY KEY, ADD w int FIRST;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`%`*/ /*!50003 TRIGGER `tr` AFTER INSERT ON `t` FOR EACH ROW
INSERT INTO log (id) VALUES (new.id) */;;
DELIMITER ;
/*!50001 CREATE ALGORITHM=UNDEFINED */ /*!50001 VIEW `v` AS select `t`.`id` AS `id` from `t` */;
"""
SNOWFLAKE = """use role loader; use schema dw.raw;
create or replace transient table people (id number(38,0), "Mail" string comment 'm') cluster by (id);
create or replace masking policy p as (v string) returns string -> '*';
create stream news on table people;
create task copy schedule='5 minute' as insert into mart.t (id) select id from news;
copy into 's3://out/people' from people;
"""
ORACLE = """CREATE TRIGGER stamp BEFORE UPDATE ON a FOR EACH ROW
BEGIN :NEW.x := 1; END;
/
CREATE TABLE a (x NUMBER);
CREATE PROCEDURE unclosed AS BEGIN NULL;
CREATE TABLE b (y NUMBER);
ALTER TABLE b ADD (z DATE, w DATE);
"""


@pytest.mark.parametrize(
    ("scheme", "text", "expected"),
    [
        (
            "mssql",
            SQL_SERVER,
            {
                "Sales.dbo.Orders": "Id int, Key nvarchar(max), d bigint",
                "Sales.dbo.totals": "n money",
                "job Sales.dbo.p()": "Sales.dbo.Orders > Sales.dbo.totals",
                "job sql/a.sql": "Sales.dbo.Orders > Sales.dbo.totals",
            },
        ),
        (
            "mysql",
            MYSQL_DUMP,
            {
                "shop.t": "w int, id int unsigned, z int, k char(3)",
                "shop.v": "id",
                "job shop.v": "shop.t > shop.v",
                "job shop.tr()": "shop.t > shop.log",
            },
        ),
        (
            "snowflake",
            SNOWFLAKE,
            {
                "DW.RAW.PEOPLE": "ID number(38,0), Mail string",
                "DW.RAW.NEWS": "ID, Mail",
                "job DW.RAW.NEWS": "DW.RAW.PEOPLE > DW.RAW.NEWS",
                "job DW.RAW.COPY()": "DW.RAW.NEWS > DW.MART.T",
                "job sql/a.sql": "DW.RAW.PEOPLE > people",
            },
        ),
        ("oracle", ORACLE, {"A": "X NUMBER", "B": "Y NUMBER, Z DATE, W DATE"}),
    ],
    ids=["mssql", "mysql", "snowflake", "oracle"],
)
def test_each_systems_own_scripts_are_read(tmp_path, scheme, text, expected):
    assert read(tmp_path, {"a.sql": text}, scheme) == (expected, [])


@pytest.mark.parametrize(
    "save",
    [lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(), lambda text: gzip.compress(text.encode("utf-16"))],
)
def test_a_dump_reads_the_same_however_it_was_saved(tmp_path, save):
    dump = "\\restrict k3y\nCREATE TABLE t (größe text);\nCOPY t (größe) FROM stdin; \nit's; \"odd\n\\.\nCALL p();\n"
    found, notes = read(tmp_path, {"a.sql": save(dump)})
    assert (found["public.t"], [note.partition(": ")[0] for note in notes]) == ("größe text", ["sql/a.sql:6"])


def test_files_in_no_order_wait_for_their_tables_and_say_what_they_undo(tmp_path):
    files = {
        "alter.sql": "ALTER TABLE t ADD b int;\nALTER TABLE elsewhere DROP c;",
        "create.sql": "CREATE TABLE t (a int); CREATE TABLE u (a int);\n-- +goose Down\nDROP TABLE t;",
        "drop.sql": "DROP TABLE u;",
        "model.sql": "SELECT a FROM t",
    }
    assert read(tmp_path, files) == (
        {"public.t": "a int, b int"},
        [
            "sql/alter.sql:2: not applied: it changes a table that none of the files creates",
            "sql/drop.sql:1: drops the public.u that sql/create.sql creates",
            "sql/model.sql:1: the file only queries, and writes no table",
        ],
    )


def test_a_wrong_dialect_or_a_file_that_is_no_text_stops_the_import(tmp_path):
    with pytest.raises(BadInput, match="--dialect postgress is unknown"):
        read(tmp_path, {"a.sql": ""}, dialect="postgress")
    with pytest.raises(BadInput, match=r"b\.sql is not UTF-8"):
        read(tmp_path, {"b.sql": "-- größe".encode("latin-1")})


def random_statement(choose):
    one, other, old, new = (*(f"r{choose(range(7))}" for _ in "12"), *(choose("abcde") for _ in "12"))
    return choose(
        [
            f"CREATE TABLE IF NOT EXISTS {one} ({old} int, {new} int)",
            f"CREATE TABLE {one} (LIKE {other}, {new} int)",
            f"CREATE TABLE {one} AS SELECT * FROM {other}",
            f"CREATE VIEW {one} AS SELECT * FROM {other}",
            f"CREATE VIEW {one} AS SELECT {old} AS {new} FROM {other}",
            f"ALTER TABLE {one} ADD {new} int",
            f"ALTER TABLE {one} ADD {new} int, DROP {old} CASCADE",
            f"ALTER TABLE {one} RENAME {old} TO {new}",
            f"ALTER TABLE {one} RENAME TO {other}",
            f"DROP {choose(['TABLE', 'VIEW'])} {one} CASCADE",
        ]
    )


@pytest.mark.parametrize("seed", [2, 4, 10, 18, 20, 29, 30, 54])
def test_random_migrations_leave_the_columns_that_postgresql_has(postgres, tmp_path, seed):
    choose, files = random.Random(seed).choice, {}
    with psycopg.connect(postgres.uri) as connection, connection.transaction(force_rollback=True):
        connection.execute("CREATE SCHEMA s; SET LOCAL search_path TO s")
        while len(files) < 25:
            statement = random_statement(choose)
            try:
                with connection.transaction():
                    connection.execute(statement)
            except psycopg.Error:
                continue
            files[f"V{len(files)}__step.sql"] = statement
        columns = """SELECT 's.' || table_name, array_agg(column_name::text ORDER BY ordinal_position)
            FROM information_schema.columns WHERE table_schema = 's' GROUP BY 1"""
        expected = {name: ", ".join(names) for name, names in connection.execute(columns)}
    found, _ = read(tmp_path, files, schema="s")
    assert {name: it.replace(" int", "") for name, it in found.items() if name.startswith("s.")} == expected, "\n".join(
        files.values()
    )
