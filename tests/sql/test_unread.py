"""SQL that gives nothing for an output, or only part, says why. SQL that moves no column has nothing to say."""

import random

import pytest

from graph_lineage.model.names import DatasetName
from graph_lineage.sql import limits
from graph_lineage.sql.script import analyse
from graph_lineage.sql.wire import Question
from tests.sql.test_warehouse_scripts import scripts

SCHEMAS = {"a": ("k", "x"), "bare": (), "other": (), "s1.twin": ("x",), "s2.twin": ("x",), "t": ("p", "q"), "u": ()}
FILL = "insert into t (p) select x from a"


def lineages(sql, dialect=None, outputs=("t",)):
    inputs = {DatasetName("db", name): columns for name, columns in SCHEMAS.items() if name not in ("t", "u")}
    answer = analyse(Question(sql, dialect, inputs, {DatasetName("db", it): SCHEMAS[it] for it in outputs}))
    return {output.name: lineage for output, lineage in answer.lineage.items()}


NOT_READ = [
    ("postgres", "insert into t (p) select x from a where", "syntax"),
    ("postgres", "insert into t (p select 'hunter2' from a", "syntax"),
    ("postgres", "inzert into t (p) select x from a", "not supported"),
    ("postgres", "selec x from a", "No statement"),
    ("postgres", "insert into t (p) select 'hunter2 from a", "not closed"),
    ("postgres", "select x from a where (; commit", "syntax"),
    ("postgres", "insert into t (p) select x from {% if full %} a {% endif %}", "syntax"),
    ("postgres", "insert into t (p) select x from {{ ref('a') }}", "syntax"),
    ("spark", "insert into t select k, ${col} from a", "template"),
    ("spark", "select k as p, {{ col }} as q from a", "template"),
    ("spark", "create temp view w as select {col} as v from a; insert into t (p) select v from w", "template"),
    ("spark", f"{FILL}; ${{more}}", "template"),
    ("postgres", "insert into t select k, {} from a", "template"),
    ("postgres", "update t set p = {0} from a", "template"),
    ("postgres", 'insert into t select k, :"col" from a', "template"),
    ("snowflake", "insert into t select k, $(col) from a", "template"),
    ("clickhouse", "insert into t select k, {col:Identifier} from a", "template"),
    ("postgres", "insert into t select k, query_to_xml('select hunter2', true, true, '') from a", "as a string"),
    ("postgres", "insert into t (p) select v from dblink('c', 'select hunter2') as r (v text)", "as a string"),
    (
        "postgres",
        "do $$ declare v xml; begin v := table_to_xml('a', true, true, ''); insert into t (p) values (v); end $$",
        "as a string",
    ),
    ("oracle", "insert into t (p) select dbms_xmlgen.getxml('select x from a') from dual", "as a string"),
    ("postgres", "sql/load_t.sql", "No statement"),
    ("postgres", "-- nothing but a comment", "No statement"),
    ("postgres", "insert into elsewhere select x from a", "No statement"),
    ("postgres", "truncate t; insert into t_typo (p) select x from a", "No statement"),
    ("postgres", "select 1", "No statement"),
    ("postgres", "call refresh('hunter2')", "procedure"),
    ("postgres", "select refresh_everything()", "procedure"),
    ("postgres", "select * from etl.refresh(1)", "function"),
    ("postgres", "do $$ begin perform etl.load(); end $$", "procedure"),
    ("postgres", "do $$ begin execute format('insert into %I select x from a', 't'); end $$", "run time"),
    ("postgres", "do $$ plpy.execute('insert into t select 1') $$ language plpython3u", "not written in SQL"),
    ("postgres", "refresh materialized view concurrently t", "refreshes"),
    ("postgres", "copy t (p, q) from stdin with csv", "files"),
    ("postgres", "\\copy t from 'rows.csv'", "files"),
    ("postgres", "\\i load.sql", "procedure"),
    ("postgres", f"{FILL}; call more()", "procedure"),
    ("postgres", f"{FILL}; update t set q = = 1", "syntax"),
    ("postgres", "create temp table w as select x from a where; insert into t (p) select x from w", "syntax"),
    ("postgres", "create temp table w (v int); copy w from '/f'; insert into t (p) select v from w", "files"),
    ("postgres", "insert into t (p) select x from twin", "several datasets"),
    ("postgres", "insert into t (p) select x from unheard_of", "does not list"),
    ("postgres", "insert into t (p) select x from bare, other", "more than one table"),
    ("postgres", "insert into t (p) select gone from a", "not in a"),
    ("postgres", "insert into t (p, q) select * from bare", "*"),
    ("postgres", "insert into t select * from bare", "*"),
    ("postgres", "insert into t select k, x, x from a", "number of columns"),
    ("postgres", "create table u as select * from bare", "*"),
    ("postgres", "insert into u select x from a", "by position"),
    ("postgres", "alter table bare rename to u", "*"),
    ("redshift", "copy t from 's3://b/k' credentials 'aws_secret_access_key=hunter2'", "files"),
    ("snowflake", "copy into t from @landing file_format = (type = csv)", "files"),
    ("snowflake", "copy into t from (select $1, $2 from @bare)", "files"),
    ("snowflake", "create procedure p() returns int language javascript as $$ run('x') $$; call p()", "not written"),
    ("snowflake", "insert into identifier($target) (p) select x from a", "run time"),
    ("snowflake", "execute immediate from @scripts/load.sql", "run time"),
    ("snowflake", "execute task load_t", "procedure"),
    ("snowflake", "create table u clone bare", "*"),
    ("bigquery", "execute immediate (select x from a)", "run time"),
    ("bigquery", "declare s string; set s = (select x from a); execute immediate s", "run time"),
    ("bigquery", "load data overwrite t from files (format = 'CSV', uris = ['gs://b/*'])", "files"),
    ("tsql", "exec dbo.LoadT @password = 'hunter2'", "procedure"),
    ("tsql", "insert into t (p) exec dbo.GetRows", "procedure"),
    ("tsql", "declare @s varchar(99) = 'select 1' select @s = x from a exec (@s)", "run time"),
    ("tsql", "declare @s varchar(99) = 'insert into ' set @s += @table exec (@s)", "run time"),
    ("tsql", "bulk insert t from 'c:\\rows.csv'", "files"),
    ("tsql", "insert into t (p) select x from openquery(remote, 'select x from r')", "function"),
    ("oracle", "begin etl_pkg.load_t; end;", "procedure"),
    ("oracle", "begin dbms_mview.refresh('T'); end;", "procedure"),
    ("oracle", "flashback table t to scn 5", "not supported"),
    ("mysql", "load data local infile 'f.csv' replace into table t", "files"),
    ("hive", "load data inpath '/x' overwrite into table t partition (d = 1)", "files"),
    ("hive", "create external table t (p int) location '/data/a'", "files"),
    ("databricks", "apply changes into t from stream(a) keys (k) sequence by x", "not supported"),
    ("databricks", "restore table t to version as of 3", "not supported"),
    ("clickhouse", "insert into t format CSV", "files"),
    ("duckdb", "create table u as select * from read_csv('rows.csv')", "*"),
    ("trino", "insert into t (p) select " + "(" * 101 + "x" + ")" * 101 + " from a", "100 deep"),
    ("trino", FILL + " " * limits.MAX_CHARACTERS, "characters"),
]


@pytest.mark.parametrize(("dialect", "sql", "reason"), NOT_READ, ids=[sql[:60] for _, sql, _ in NOT_READ])
def test_what_is_not_read_says_why_and_quotes_nothing(dialect, sql, reason):
    (lineage,) = lineages(sql, dialect, ("u",) if " u " in f"{sql} " else ("t",)).values()
    assert reason in lineage.unread
    assert "hunter2" not in lineage.unread


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("postgres", "insert into t values (1, 'x'), (2, default)"),
        ("postgres", "insert into t default values"),
        ("spark", "insert into t select :day, '${day}' from a"),
        ("duckdb", "insert into t select {'v': {'w': x}}, map {} from a"),
        ("clickhouse", "insert into t select k, {day:Date} from a"),
        ("postgres", "update t set p = now()"),
        ("postgres", "delete from t where p in (select x from bare, other)"),
        ("postgres", "create temp table w as select k from a; delete from t using w where w.k = t.p"),
        ("postgres", "truncate table t restart identity"),
        ("postgres", "drop table if exists t cascade"),
        ("postgres", "create table t (p int primary key, q text references a (k))"),
        ("postgres", "create table t (like bare)"),
        ("postgres", "alter table t add column r int, alter column q set not null"),
        ("postgres", "comment on column t.p is 'x'; create index on t (p); vacuum analyze t"),
        ("postgres", "grant select, insert, update on t to reader"),
        ("tsql", "grant select, update on dbo.t to reader update statistics t"),
        ("snowflake", f"use role etl; alter session set query_tag = 'x'; {FILL}; alter warehouse w suspend"),
        ("postgres", f"{FILL}; select count(*) from t; select pg_sleep(1); explain select ( from"),
        ("postgres", f"{FILL}; insert into log select ( from t"),
        ("postgres", f"{FILL}; copy log from stdin; select ( from"),
        ("postgres", f"create temp table w as select ( from a; {FILL}"),
        ("bigquery", f"create temp function f(v int64) returns int64 language js as 'return v'; {FILL}"),
        ("oracle", "insert into t (p) select sysdate from dual"),
    ],
)
def test_what_moves_no_column_or_cannot_touch_the_output_says_nothing(dialect, sql):
    assert [lineage.unread for lineage in lineages(sql, dialect).values()] == [""]


def test_only_the_output_that_a_statement_may_write_is_in_doubt():
    found = lineages(f"{FILL}; insert into u select ( from t", outputs=("t", "u"))
    assert (found["t"].unread, found["t"].inputs) == ("", (DatasetName("db", "a"),))
    assert (found["u"].unread, found["u"].inputs) == ("A statement's syntax is not understood.", None)


def test_an_unsure_insert_keeps_its_edges_by_name():
    (flow,) = lineages("insert into u select x as p from a", outputs=("u",))["u"].flows
    assert (flow.field, flow.target) == ("x", "p")


def test_the_reason_is_the_same_whatever_the_values_of_a_run():
    runs = (f"-- run {n}\n" * n + f"insert into t select {10**n}, ( from a_{n}" for n in (1, 2))
    assert len({lineages(sql)["t"].encode() for sql in runs}) == 1


def test_a_script_with_a_word_taken_out_is_still_answered_without_an_error():
    chance = random.Random(15)
    for case in scripts():
        words = case["sql"].split(" ")
        del words[chance.randrange(len(words))]
        assert not any("Error" in it.unread for it in lineages(" ".join(words), case["dialect"]).values()), words
