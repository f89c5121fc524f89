"""Which names are spellings or parts of one dataset, and which must stay apart."""

import pytest

from graph_lineage.model.catalog import database_of, host_of
from graph_lineage.model.fields import collisions_among, field_key
from graph_lineage.model.names import DatasetName
from graph_lineage.model.partitions import is_table_of_its_own, split_partition
from graph_lineage.model.systems import system_key
from graph_lineage.model.time import FOREVER
from graph_lineage.openlineage import wire
from graph_lineage.openlineage.mounts import read_mounts, storage_address
from graph_lineage.openlineage.naming import EventNaming, Naming


def key(text):
    return system_key(DatasetName(*text.split(" ", 1)))


@pytest.mark.parametrize(
    "spellings",
    [
        ("s3://lake gold/t", "s3a://lake /gold/t/", "S3N://Lake/ gold/t/"),
        ("abfss://box@acct.dfs.core.windows.net t", "abfs://box@ACCT.dfs.core.windows.net /t"),
        ("wasbs://box@acct.blob.core.windows.net t", "wasb://box@acct.blob.core.windows.net t"),
        ("hdfs://nn:8020 /w/t", "hdfs://nn /w/t/"),
        ("file /tmp/t", "file: /tmp/t/", "file:// /tmp/t"),
        ("postgres://db:5432 a.b.t", 'postgresql://DB "a"."b".t', "jdbc:postgresql://db a.b.t"),
        ("mysql://db:3306 a.t", "mysql://db `a`.`t`"),
        ("mssql://db:1433 Sales.dbo.T", "sqlserver://db [sales].[dbo].[t]"),
        ("kafka://broker:9092 t", "Broker:9092 t", "kafka://broker t"),
        ("snowflake://org-acct DW.S.T", 'snowflake://ORG-ACCT.snowflakecomputing.com:443 "dw"."s"."t"'),
        ("redshift://c.eu-west-1:5439 d.s.t", "redshift://c.eu-west-1.redshift.amazonaws.com:5439 D.S.T"),
        ("oracle://db:1521 XE.HR.T", "oracle://db xe.hr.t"),
        ("hive://meta:9083 db.t", "hive://meta DB.T"),
        ("trino://host:8080 c.s.t", "trino://host C.S.T"),
        ("duckdb:///data/a.db a.main.t", "duckdb:///data/a.db A.Main.T"),
        ("bigquery p.d.t", "bigquery `p.d.t`", "bigquery `p`.d.`t`"),
    ],
)
def test_spellings_of_one_name(spellings):
    assert len(set(map(key, spellings))) == 1


@pytest.mark.parametrize(
    "names",
    [
        ("s3://lake t", "s3://lake T", 's3://lake "t"', "gs://lake t", "s3://lake2 t"),
        ("file /t", "file t", "file /T", "file://host /t"),
        ("kafka://b:9092 t", "kafka://b:9092 T", "kafka://b:9093 t", "kafka://b:9092 t/"),
        (
            "postgres://db a.t",
            "postgres://db a.T",
            "postgres://db:5433 a.t",
            "postgres://db:15432 a.t",
            "mysql://db a.t",
        ),
        ("postgres://db/shop s.t", "postgres://db/Shop s.t", "postgres://db/crm s.t"),
        ("mysql://db a.t", "mysql://db a.T", "mysql://db:5432 a.t"),
        ("bigquery p.d.t", "bigquery p.d.T"),
        ('snowflake://a "a.b".c', 'snowflake://a a."b.c"', "snowflake://a a.b.c"),
        ("duckdb://a.db t", "duckdb://A.db t"),
        ("hive://meta /w/t", "hive://meta /w/T"),
        ("abfss://a@x.dfs.core.windows.net t", "abfss://b@x.dfs.core.windows.net t"),
        ("shop t", "Shop t", "shop T", "shop t/"),
    ],
)
def test_names_that_stay_apart(names):
    assert len(set(map(key, names))) == len(names)


@pytest.mark.parametrize(
    ("namespace", "name", "table", "partition"),
    [
        ("s3://b", "t/dt=2026-03-01/*.parquet", "t", "dt=2026-03-01"),
        ("gs://b", "/a/t/y=2026/m=03/", "/a/t", "y=2026/m=03"),
        ("hdfs://nn", "/w/t/dt=1/000000_0", "/w/t", "dt=1"),
        ("file", "/w/t/dt=1/part-0001.snappy.parquet", "/w/t", "dt=1"),
        ("s3://b", "t/part-00000-5c1e.c000.snappy.parquet", "t", "part-00000-5c1e.c000.snappy.parquet"),
        ("s3://b", "t/_delta_log/00000000000000000007.json", "t", ""),
        ("s3://b", "t/**/*.parquet", "t", ""),
        ("s3://b", "raw/table=orders/dt=1", "raw/table=orders", "dt=1"),
        ("s3://b", "coin=eth/dt=1", "coin=eth", "dt=1"),
        ("bigquery", "p.d.t$2026030110", "p.d.t", "2026030110"),
        ("bigquery", "p.d.t$__NULL__", "p.d.t", "__NULL__"),
    ],
)
def test_a_part_means_its_table(namespace, name, table, partition):
    assert split_partition(DatasetName(namespace, name)) == ((namespace, table), partition)


@pytest.mark.parametrize(
    "name",
    [
        *("s3://b exports/dt=1/orders.csv", "s3://b env=prod/orders", "s3://b a/env=prod/orders", "s3://b dt=1"),
        *("s3://b t/2026/03", "s3://b landing/*.csv", "s3://b bom/part-list.csv", "s3://b _delta_log", "s3://b t/"),
        *("oracle://db sys.t$1", "trino://h c.s.t$partitions", "kafka://b t/dt=1", "https://api v1/items/id=7"),
    ],
)
def test_a_name_that_is_no_part_of_another(name):
    dataset = DatasetName(*name.split())
    assert split_partition(dataset) == (dataset, "")


def test_a_column_is_the_same_without_quotes_unless_a_schema_lists_both():
    def keys(paths, listed=()):
        return len({field_key(each, collisions_among(listed)) for each in paths})

    assert keys(["id", '"ID"', "`Id`", "[id]"]) == keys(["a.b", '"a"."B"']) == 1
    assert keys(["items", "items[]", '"a.b"', "a.b"]) == 4
    assert keys(["id", '"id"'], ["id", '"id"']) == keys(["id", '"id"', "ID", '"ID"'], ["id", "ID"]) == 2


def test_a_mount_loses_its_login():
    facet = {"mountPoints": [{"mountPoint": "/mnt/b", "source": "s3a://AKIAX:SeCr3t/PaRt2@bucket/gold"}]}
    mounts = read_mounts({"environment-properties": {"environment-properties": facet}})
    assert storage_address(DatasetName("dbfs", "/mnt/b/t"), mounts) == ("s3a://bucket", "gold/t")


def test_files_and_tables_that_only_look_like_partitions_stay_whole():
    file, folder = (DatasetName("s3://lake", it) for it in ("exports/report=sales.csv", "lake/source=hr"))
    assert split_partition(file) == (file, "")
    tables = [DatasetName("hive://meta", it) for it in ("hr.pay", "db.lake")]
    assert [is_table_of_its_own(folder, it) for it in tables] == [True, False]


def test_an_edge_from_an_output_is_not_taken_for_one_from_an_input():
    source, output = (wire.Dataset(namespace="postgres://db", name=it) for it in ("staging.orders", "orders"))
    entry = {"namespace": "postgres://db", "name": "orders"}
    found = [EventNaming(Naming({}), [source], it, ignores_case=False).source(entry).name for it in ([output], [])]
    assert found == ["orders", "staging.orders"]


def test_a_dataset_belongs_to_the_source_that_its_name_starts_with_or_to_the_only_one():
    sources, databases = {"crm": 5, "a": FOREVER, "b": FOREVER}, {"a": database_of("postgres://h:5432/shop?ssl=1")}
    names = ['"CRM".public.t', "shop.public.t", "b.t", "shopping.public.t"]
    assert [host_of(sources, databases, each) for each in names] == ["crm", "a", "b", None]
    assert host_of({"old": 5}, {}, "t") == "old"
    assert host_of({"old": 5, "new": FOREVER}, {}, "t") == host_of({"old": 5, "new": 7}, {}, "t") == "new"
    assert [database_of(each) for each in ("host=h dbname=shop", "postgres://h:5432")] == ["shop", ""]
