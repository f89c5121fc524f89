"""SQL in, edges out. An edge reads `table.column > target`; `~` is indirect, and `*` is the whole write."""

import pytest

from graph_lineage.model.lineage import is_direct, is_masking
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.script import analyse
from graph_lineage.sql.wire import Question


def answer(sql, dialect=None, inputs=("a", "b"), outputs=("t",), namespace="db", **schemas):
    def side(names):
        return {DatasetName(namespace, name): tuple(schemas.get(name, "").split()) for name in names}

    return analyse(Question(sql, dialect, side(inputs), side(outputs)))


def flows(sql, **options):
    found = answer(sql, **options)
    assert found.problem == ""
    return [flow for lineage in found.lineage.values() for flow in lineage.flows]


def edges(sql, **options):
    return {
        f"{flow.dataset.name}.{flow.field} {'>' if is_direct(flow.transformations) else '~'} {flow.target or '*'}"
        for flow in flows(sql, **options)
    }


def case(sql, expected, **options):
    return pytest.param(sql, set(filter(None, expected.split(", "))), options, id=sql[:70])


STATEMENTS = [
    case("insert into t (p, q) select x, y + z from a", "a.x > p, a.y > q, a.z > q"),
    case("insert into t select x, y from a", "a.x > p, a.y > q", t="p q"),
    case("insert into t select y as q, x as p from a", "a.y > p, a.x > q", t="p q"),
    case("insert into t select x from a", "a.x > p", t="p q"),
    case("insert into t select x as p from a", "a.x > p"),
    case("insert into t by name select y as q, x as p from a", "a.y > q, a.x > p", t="p q", dialect="duckdb"),
    case("insert overwrite table t partition (d='1') select x from a", "a.x > p", t="p d", dialect="hive"),
    case("insert overwrite table t partition (d) select x, y from a", "a.x > p, a.y > d", t="p d", dialect="hive"),
    case("insert into t (p) values ((select max(x) from a))", "a.x > p"),
    case("insert into t (p) values (1)", ""),
    case("with c as (select x from a) insert into t (p) select x from c", "a.x > p"),
    case(
        "insert into t (k, p) select id, x from a on conflict (k) do update set q = excluded.p + t.q",
        "a.id > k, a.x > p, a.x > q, t.q > q",
        dialect="postgres",
    ),
    case("create table t as select x as p from a", "a.x > p"),
    case("create or replace view t (p) as select x from a", "a.x > p"),
    case("create materialized view t as (select x from a)", "a.x > x"),
    case("create table t clone a", "a.x > x", a="x", dialect="snowflake"),
    case("create table t (like a)", "", a="x", dialect="postgres"),
    case("select x as p into t from a", "a.x > p", dialect="tsql"),
    case("select x as p from a", "a.x > p"),
    case("select x as p from a", "", outputs=("t", "u")),
    case("insert into elsewhere select x from a", ""),
    case("update t set p = q * 2 where k > 1", "t.q > p, t.k ~ *"),
    case("update t set p = a.x from a where a.id = t.id", "a.x > p, a.id ~ *, t.id ~ *"),
    case("update t set (p, q) = (select x, y from a)", "a.x > p, a.y > q", dialect="postgres"),
    case("update t join a on a.id = t.id set t.p = a.x", "a.x > p, a.id ~ *, t.id ~ *", dialect="mysql"),
    case("update z set p = a.x from t z join a on a.id = z.id", "a.x > p, a.id ~ *, t.id ~ *", dialect="tsql"),
    case(
        "merge into t using (select id, x, gone from a) s on t.k = s.id when matched and s.gone then delete "
        "when matched then update set p = s.x when not matched then insert (k, q) values (id, upper(x))",
        "a.x > p, a.x > q, a.id > k, a.id ~ *, t.k ~ *, a.gone ~ *",
    ),
    case(
        "merge into t using a on t.id = a.id when matched then update set * when not matched then insert *",
        "a.id > id, a.x > x, a.id ~ *, t.id ~ *",
        a="id x extra",
        t="id x",
        dialect="spark",
    ),
    case("merge into t using a on t.id = a.id when matched then update set p = 1", "a.id ~ *, t.id ~ *", a="id x"),
    case(
        "from a insert overwrite table t select x insert overwrite table u select y where z > 1",
        "a.x > x, a.y > y, a.z ~ *",
        outputs=("t", "u"),
        dialect="hive",
    ),
    case(
        "insert all into t (p) values (x) into u (q) values (y) select x, y from a",
        "a.x > p, a.y > q",
        outputs=("t", "u"),
        dialect="oracle",
    ),
]

SCRIPTS = [
    case("create temp table w as select x as m from a; insert into t (p) select m from w; drop table w", "a.x > p"),
    case(
        "create table w (m int); insert into w select x from a; insert into w select y from b; "
        "insert into t (p) select m from w",
        "a.x > p, b.y > p",
    ),
    case("create table t__tmp as select x from a; alter table t__tmp rename to t", "a.x > x"),
    case("create table t (p int, q int); insert into t select x, y from a", "a.x > p, a.y > q"),
    case(
        "create table t as select x from a; create table u as select * from t", "a.x > x, t.x > x", outputs=("t", "u")
    ),
    case(
        "\ufeffbegin;\r\ntruncate table t;\r\n-- a comment; with a semicolon\r\ninsert into t (p) select x from a;;",
        "a.x > p",
    ),
]

QUERIES = [
    case("select * from a", "a.x > x, a.y > y", a="x y"),
    case("select * from a", "a.x > x, a.y > y", t="x y"),
    case("select * from a", "a.x > x", a="x", t="x y"),
    case("select * from a", ""),
    case("insert into t (p) select * from a", ""),
    case("select b.*, a.x from a, b", "a.x > x, b.y > y", b="y"),
    case("select * except (y) replace (z + 1 as x) from a", "a.z > x, a.z > z", a="x y z", dialect="bigquery"),
    case("select * exclude (y) rename (x as p) from a", "a.x > p", a="x y", dialect="snowflake"),
    case("select x from a, b", ""),
    case("select x from a, b", "b.x > x", a="y"),
    case("select x from a, unheard_of", ""),
    case("select X from A", "a.x > X", a="x"),
    case("select x from a", "a.x > X", t="X"),
    case("with c as (select * from a), d as (select * from c) select x from d", "a.x > x"),
    case("with a as (select y as x from a) select x from a", "a.y > x"),
    case("with c (m) as (select x from a), unused as (select y from b where z) select m from c", "a.x > m"),
    case(
        "with recursive c (m, n) as (select x, y from a union all select n, z from c, b) select m from c",
        "a.x > m, a.y > m, b.z > m",
    ),
    case("select x from a union select y from b union all select 1", "a.x > x, b.y > x"),
    case("select x from (select * from a union all select * from b) u", "a.x > x, b.x > x"),
    case("select x, y from a union by name select y from b", "a.x > x, a.y > y, b.y > y", dialect="duckdb"),
    case("select x from a except select y from b", "a.x > x, b.y ~ *"),
    case("select m from (select x + y as m, z from a where k) s", "a.x > m, a.y > m, a.k ~ *"),
    case("select (select max(y) from b where b.k = a.k) as m from a", "b.y > m, b.k ~ m, a.k ~ m"),
    case("select x from a where k in (select y from b)", "a.x > x, a.k ~ *, b.y ~ *"),
    case("select x from a where exists (select * from b where b.k = a.k)", "a.x > x, a.k ~ *, b.k ~ *", b="k y"),
    case("select * from a join b using (k)", "a.k > k, a.x > x, b.y > y, a.k ~ *, b.k ~ *", a="k x", b="k y"),
    case("select k from a full join b using (k)", "a.k > k, b.k > k, a.k ~ *, b.k ~ *"),
    case("select y from a natural join b", "b.y > y, a.k ~ *, b.k ~ *", a="k x", b="k y"),
    case("select * from a left semi join b on a.x = b.y", "a.x > x, a.x ~ *, b.y ~ *", a="x", b="y", dialect="spark"),
    case("select b.y from (a join b on a.k = b.k)", "b.y > y, a.k ~ *, b.k ~ *"),
    case("select m from a, lateral (select a.x * 2 as m) s", "a.x > m", dialect="postgres"),
    case("select x + 1 as m, m * 2 as n from a", "a.x > m, a.x > n"),
    case("select trim(x || y) as x, upper(x) as n from a", "a.x > x, a.y > x, a.x > n"),
    case(
        "select x, sum(y) as s from a group by 1 having max(z) > 1 order by s",
        "a.x > x, a.y > s, a.x ~ *, a.y ~ *, a.z ~ *",
    ),
    case("select x, count(*) as n from a group by all", "a.x > x, a.x ~ *", a="x y", dialect="duckdb"),
    case("select count(*) as n from a group by rollup (x, y)", "a.x ~ *, a.y ~ *"),
    case("select case when k then x else y end as m from a", "a.k ~ m, a.x > m, a.y > m"),
    case("select sum(x) filter (where k) as m from a", "a.k ~ m, a.x > m"),
    case("select sum(x) over (partition by k order by d) as m from a", "a.x > m, a.k ~ m, a.d ~ m"),
    case("select sum(x) over w as m from a window w as (partition by k)", "a.x > m, a.k ~ m"),
    case("select string_agg(x, ',' order by d) as m from a", "a.x > m, a.d ~ m", dialect="postgres"),
    case("select percentile_cont(0.5) within group (order by x) as m from a", "a.x > m"),
    case("select address.city, a.address.zip from a", "a.address.city > city, a.address.zip > zip", a="address"),
    case("select e from a lateral view explode(xs) v as e", "a.xs > e", dialect="spark"),
    case("select e.price from a, unnest(a.xs) as e", "a.xs > price", dialect="bigquery"),
    case("select e from a cross join unnest(xs) as u (e)", "a.xs > e", dialect="trino"),
    case("select f.value:id::int as m from a, lateral flatten(input => a.xs) f", "a.xs > m", dialect="snowflake"),
    case("select transform(xs, e -> e + k) as m from a", "a.xs > m, a.k > m", dialect="spark"),
    case(
        "select * from a pivot (sum(x) for k in ('m', 'n'))",
        "a.id > id, a.x > m, a.x > n, a.k ~ m, a.k ~ n",
        a="id k x",
        dialect="spark",
    ),
    case(
        "select * from a unpivot (v for k in (x, y))",
        "a.id > id, a.x > v, a.y > v, a.x ~ k, a.y ~ k",
        a="id x y",
        dialect="spark",
    ),
    case(
        "select datediff(minute, x, y) as m, dateadd(day, 1, z) as n from a",
        "a.x > m, a.y > m, a.z > n",
        dialect="postgres",
    ),
    case("select datediff(day, x) as m from a", "a.day > m, a.x > m", dialect="mysql"),
    case("select x, current_date as d, sysdate as e from a", "a.x > x"),
]

NAMES = [
    case("select x from public.a", "shop.public.a.x > x", inputs=("shop.public.a", "shop.other.a")),
    case("select x from a", "", inputs=("shop.public.a", "shop.other.a")),
    case("select x from other.a", "", inputs=("shop.public.a",)),
    case('select x from "LINK"', "LINK.x > x", inputs=("link", "LINK")),
    case("select x from `p-1.d.a`", "p-1.d.a.x > x", inputs=("p-1.d.a",), namespace="bigquery"),
    case("select [x y] from [dbo].[a]", "shop.dbo.a.x y > x y", inputs=("shop.dbo.a",), namespace="mssql://host:1433"),
    case("select x from shop.a", "/w/shop.db/a.x > x", inputs=("/w/shop.db/a", "/w/other.db/a")),
    case('select x from "db"."main"."Seed"', "db.main.Seed.x > x", inputs=(), outputs=("db.main.t",)),
    case("select x from db.s.seed", "DB.S.SEED.x > x", inputs=(), outputs=("DB.S.T",), dialect="snowflake"),
    case("select x from seed", "", inputs=(), outputs=("db.main.t",)),
    case("select `x` from a", "a.x > x", dialect="no such dialect"),
]


@pytest.mark.parametrize(("sql", "expected", "options"), [*STATEMENTS, *SCRIPTS, *QUERIES, *NAMES])
def test_edges(sql, expected, options):
    assert edges(sql, **options) == expected


def test_each_edge_says_how_its_source_is_used():
    sql = """select a.x, a.y + 1 as y, sum(b.z) as z from a join b on a.j = b.j
             where a.f group by a.g order by a.s"""
    assert {(flow.field, flow.transformations[0].subtype) for flow in flows(sql)} == {
        ("x", "IDENTITY"),
        ("y", "TRANSFORMATION"),
        ("z", "AGGREGATION"),
        ("j", "JOIN"),
        ("f", "FILTER"),
        ("g", "GROUP_BY"),
        ("s", "SORT"),
    }


@pytest.mark.parametrize(
    ("value", "masked"),
    [("md5(x)", True), ("upper(sha2(x, 256))", True), ("count(x)", True), ("md5(x) || x", False), ("max(x)", False)],
)
def test_an_edge_masks_only_if_every_route_hides_the_value(value, masked):
    (flow,) = flows(f"select m from (select {value} as m from a) s")
    assert is_masking(flow.transformations) is masked


def test_a_constant_column_is_named_as_a_target():
    (lineage,) = answer("select x, 1 as one from a").lineage.values()
    assert lineage.targets == ("x", "one")


def test_a_statement_that_cannot_be_read_does_not_cost_the_others():
    found = answer("select ( secret from;\ninsert into t (p) select x from a")
    assert [flow.target for flow in found.lineage[DatasetName("db", "t")].flows] == ["p"]
    assert "line 1" in found.problem
    assert "secret" not in found.problem


def test_long_chains_are_not_nesting():
    assert edges(" union all ".join(["select x from a"] * 2000)) == {"a.x > x"}
    assert edges("select x from a where " + " or ".join(f"k = {n}" for n in range(3000))) == {"a.x > x", "a.k ~ *"}
