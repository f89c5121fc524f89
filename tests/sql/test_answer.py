"""What the server tells the SQL reader beyond the event, and what it learns beyond the lineage."""

import pytest

from graph_lineage.model.names import DatasetName
from graph_lineage.sql.script import analyse
from graph_lineage.sql.wire import Question

A, BARE, SEED, T = (DatasetName("db", name) for name in ("raw.a", "raw.bare", "raw.seed", "mart.t"))


def answer(sql, dialect=None, **more):
    return analyse(Question(sql, dialect, {A: ("k", "x"), BARE: ()}, {T: ()}, **more))


@pytest.mark.parametrize(
    ("sql", "dialect", "columns"),
    [
        ("create table t as select x as p, * from a", None, "p k x"),
        ("create view t (p) as select * from a", None, "p x"),
        ("create table t clone a", "snowflake", "k x"),
        ("create table t (like a including all)", "postgres", "k x"),
        ("create table t (p int, primary key (p), q map<int, int>) partitioned by (d string)", "hive", "p q d"),
        ("select x, k into t from a", "tsql", "x k"),
        ("select x from a", None, "x"),
        ("create table n as select x from a; alter table t swap with n", "snowflake", "x"),
        ("create table mart.n as select x from a; rename table mart.n to mart.t", "mysql", "x"),
        ("create table t as select * from a; alter table t drop k, add n int, rename column x to p", "mysql", "p n"),
        ("create table t as select * from a; alter table t rename constraint x to p", "postgres", "k x"),
        ("create table t as select * from a; alter table t rename index x to p, drop key k", "mysql", "k x"),
        ("create table t as select * from a; alter table t add row access policy p on (k)", "snowflake", "k x"),
        ("create table t as select * from a; alter table t add key text, add owner text", "postgres", "k x key owner"),
        ("create table t as select k as index, x from a; alter table t drop index", "postgres", "x"),
        ("create table t as select * from a; alter table t add k int, drop k", "postgres", "x k"),
        ("create table t as select x, * from bare", None, ""),
        ("create table t as select x + 1 from a", None, ""),
        ("insert into t (p) select x from a", None, ""),
    ],
)
def test_the_columns_of_a_created_output_are_given_where_all_are_known(sql, dialect, columns):
    assert answer(sql, dialect).columns == ({T: tuple(columns.split())} if columns else {})


def test_a_table_that_the_event_leaves_out_is_named_and_then_read_with_its_schema():
    sql = "create table raw.work as select * from raw.seed; create table t as select * from raw.work"
    first, second = answer(sql), answer(sql, others={SEED: ("m",)})
    assert first.unlisted == second.unlisted == (SEED,)
    assert first.lineage[T].unread
    assert ([flow[:3] for flow in second.lineage[T].flows], second.lineage[T].unread) == ([(SEED, "m", "m")], "")


def test_a_table_is_known_by_its_other_names_and_answered_by_its_own():
    source, target = DatasetName("s3://lake", "tables/1f"), DatasetName("s3://lake", "tables/9c")
    sql = "insert into mart.t (p) select a.x || s.m from raw.a, raw.seed s"
    found = analyse(Question(sql, None, {source: ()}, {target: ()}, aliases={source: (A,), target: (T,)}))
    assert {flow[:3] for flow in found.lineage[target].flows} == {(source, "x", "p"), (SEED, "m", "p")}


def test_the_schema_in_use_decides_between_tables_of_one_name():
    old = DatasetName("db", "old.a")
    found = analyse(Question("set search_path to old; select x from a", "postgres", {A: (), old: ()}, {T: ()}))
    assert [flow.dataset for flow in found.lineage[T].flows] == [old]


def test_a_temporary_table_is_not_the_dataset_that_it_is_named_like():
    sql = "create temp table a as select k as x from raw.a; create temp table t as select x as y from a; "
    found = answer(sql + "insert into mart.t (p) select y from t", "postgres")
    assert [flow[:3] for flow in found.lineage[T].flows] == [(A, "k", "p")]


def test_each_export_goes_to_the_output_at_its_path():
    one, two = DatasetName("s3://lake", "out/one"), DatasetName("s3://lake", "out/two")
    sql = "unload ('select k from a') to 's3://lake/out/one/part_'; unload ('select x from a') to 's3://lake/out/two/'"
    found = analyse(Question(sql, "redshift", {A: ()}, {one: (), two: ()})).lineage
    assert (found[one].targets, found[two].targets) == (("k",), ("x",))
