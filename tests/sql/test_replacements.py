"""What a script is seen to do to the rows that were in its outputs."""

import pytest

from graph_lineage.model.facts import Replacement
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.replacements import replacements

CREATE, OVERWRITE, NONE = Replacement.CREATE, Replacement.OVERWRITE, Replacement.NONE
TABLE = DatasetName("warehouse", "dw.mart.t")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("create table mart.t as select 1", CREATE),
        ('/* nightly */ CREATE OR REPLACE TRANSIENT TABLE "DW"."MART"."T" AS SELECT 1', CREATE),
        ("create or replace materialized view t as select 1", CREATE),
        ("replace table t as select 1", CREATE),
        ("begin; drop table if exists u, t; create table if not exists t (a int); commit", CREATE),
        ("drop table t; select a into t from s", CREATE),
        ("create table mart.new as select 1; drop table mart.t; alter table mart.new rename to t", CREATE),
        ("insert overwrite table t select 1", OVERWRITE),
        ("with c as (select 1) insert overwrite into mart.t (a) select * from c", OVERWRITE),
        ("load data inpath '/x' overwrite into table t", OVERWRITE),
        ("insert overwrite t select rank() over (partition by a) from s", OVERWRITE),
        ("truncate table u, t; insert into t select 1", OVERWRITE),
        ("truncate table t insert into t select 1", OVERWRITE),
        ("delete from t; insert into t select 1", OVERWRITE),
        ("delete t where true; merge t using s on false when not matched then insert row", OVERWRITE),
        ("create table if not exists t (a int); truncate t; copy t from 's3://b/k'", OVERWRITE),
        ("create table if not exists t as select 1", NONE),
        ("create table if not exists t (a int); insert into t select 1", NONE),
        ("insert overwrite table mart.t partition (day = '2026-03-01') select 1", NONE),
        ("insert overwrite t partition (day) select 1, 2", NONE),
        ("insert into t select 1", None),
        ("insert into t select 1; truncate t", None),
        ("delete from t where day = 1; insert into t select 1", None),
        ("delete from t using s; insert into t select 1", None),
        ("delete from t limit 5; insert into t select 1", None),
        ("truncate table t partition (day = 1); insert into t select 1", None),
        ("truncate table u; create table other.t (a int); insert into t select 1", None),
        ("-- create or replace table t as\ninsert into t select '; truncate t; insert overwrite t ' from s", None),
        ('insert into t select "; create table t " from s', None),
        ("create temporary table t as select 1; insert into t select 1", None),
        ("create table t as select 1; insert into mart.t select * from t", None),
        ("if object_id('t') is null begin create table t (a int) end; insert into t select 1", None),
        ("create index t on u (a); explain create table t as select 1", None),
        ("create table t as select 'not closed", None),
    ],
)
def test_a_script(sql, expected):
    assert replacements(sql, None, {TABLE: ()}).get(TABLE) is expected


@pytest.mark.parametrize(
    ("namespace", "name", "sql", "expected"),
    [
        ("bigquery", "my-project.mart.t", "create or replace table `my-project.mart.t` as select 1", CREATE),
        ("bigquery", "my-project.mart.t", "create or replace table my-project.mart.t as select 1", CREATE),
        ("bigquery", "p.mart.t", "# ; create table mart.t\ninsert mart.t select 1", None),
        ("mssql://db", "dw.dbo.Big Table", "truncate table [Big Table]; insert into [Big Table] select 1", OVERWRITE),
        ("mssql://db", "dw.dbo.t", "create table #t (a int); insert into t select a from #t", None),
        ("postgres://db", "dw.mart.t", "insert into t select $$; create table t $$", None),
        ("hive://db", "mart.t", r"insert into t select 'it\'s; create table t ', 'it\'s'", None),
    ],
)
def test_each_systems_quotes_and_comments(namespace, name, sql, expected):
    output = DatasetName(namespace, name)
    assert replacements(sql, None, {output: ()}).get(output) is expected


def test_each_output_has_its_own_answer_under_any_of_its_names():
    folder, log, twin = DatasetName("s3://b", "x/1"), DatasetName("db", "mart.log"), DatasetName("db", "old.log")
    sql = "insert overwrite mart.t select 1; create table log (a int)"
    assert replacements(sql, None, {folder: [TABLE], log: (), twin: ()}) == {folder: OVERWRITE}


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("snowflake", "alter table mart.t swap with mart.new", CREATE),
        ("snowflake", "alter table mart.new swap with mart.t", CREATE),
        ("clickhouse", "exchange tables new and t", CREATE),
        ("mysql", "rename table t to old, new to t", CREATE),
        ("mysql", "rename table t to old", None),
        ("tsql", "exec sp_rename 'mart.new', 't'", CREATE),
        ("tsql", "exec sp_rename 'mart.u.a', 't', 'COLUMN'", None),
        ("tsql", "with c as (select a from s) select a into mart.t from c", CREATE),
        ("tsql", "if object_id('t') is not null drop table t\nselect a into t from s", CREATE),
        ("tsql", "select a into #t from s", None),
        ("postgres", "select a into temp t from s", None),
        ("postgres", "with c as (select a from s) insert into t select a from c", None),
        ("postgres", "do $$ declare t int; begin select a into t from s; end $$", None),
        ("oracle", "select a into t from s", None),
        ("redshift", "alter table t append from s", None),
        ("postgres", "do $$ begin truncate t; insert into t select 1; end $$", OVERWRITE),
        ("oracle", "begin execute immediate 'truncate table t'; insert into t select 1 from s; end;", OVERWRITE),
        ("tsql", "create proc p as begin try truncate table t insert t select 1 end try", OVERWRITE),
        ("tsql", "truncate table t\nGO\nwhile @n < 5 insert t select 1", OVERWRITE),
        ("tsql", "if @full = 1 begin print 'all' truncate table t end insert t select 1", None),
        ("tsql", "if @full = 1 begin print 'all' end truncate table t insert t select 1", OVERWRITE),
        ("bigquery", "if full then select 1; truncate table t; end if; insert t select 1", None),
        ("bigquery", "if full then select 1; end if; truncate table t; insert t select 1", OVERWRITE),
        ("bigquery", "begin insert t select 1; exception when error then create table t as select 1; end", None),
    ],
)
def test_renames_and_blocks(dialect, sql, expected):
    assert replacements(sql, dialect, {TABLE: ()}).get(TABLE) is expected
