"""Queries, with schemas. `a.x > m` is a direct edge, and `a.x ~ m` an indirect one into that column."""

import pytest

from graph_lineage.model.lineage import is_direct
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.script import analyse
from graph_lineage.sql.wire import Question

SCHEMAS = {
    "a": "k x y",
    "b": "k z",
    "c": "j w",
    "e": "id who who.name who.home who.home.city items items[].sku items[].qty tags doc",
    "bare": "",
    "bare2": "",
}


def lineage(dialect, sql, **more):
    paths = {DatasetName("db", name): columns.split() for name, columns in SCHEMAS.items()}
    inputs = {name: tuple(it for it in each if "." not in it) for name, each in paths.items()}
    members = {name: tuple(it for it in each if "." in it) for name, each in paths.items() if each}
    answer = analyse(Question(sql, dialect, inputs, {DatasetName("db", "t"): ()}, members=members, **more))
    assert answer.problem == ""
    return answer.lineage[DatasetName("db", "t")]


def edges(found):
    return {
        f"{flow.dataset.name}.{flow.field} {'>' if is_direct(flow.transformations) else '~'} {flow.target}"
        for flow in found.flows
        if flow.target
    }


def listed(text):
    return set(filter(None, text.split(", ")))


JOINS = [
    ("mysql", "select p.x, q.z from ((a p join b q on (p.k = q.k)))", "a.x > x, b.z > z"),
    ("postgres", "select p.x, r.w from (((a p join b q on p.k = q.k)) join c r on r.j = q.z)", "a.x > x, c.w > w"),
    ("postgres", "select s.m, b.z from ((select x m from a) s join b on true)", "a.x > m, b.z > z"),
    ("postgres", "select b.z from (((select x from a) s cross join (b)))", "b.z > z"),
    ("postgres", "select g.z, g.x from (a join b using (k)) g", "a.x > x, b.z > z"),
    (
        "postgres",
        "select * from a join (c join b on j = z) using (k)",
        "a.k > k, a.x > x, a.y > y, c.j > j, c.w > w, b.z > z",
    ),
    ("tsql", "select c.w, z from a left join b join c on c.j = b.z on a.k = b.k", "c.w > w, b.z > z"),
    ("postgres", "select m from a join (b cross join lateral (select x + z m) s) on true", "a.x > m, b.z > m"),
    ("postgres", "select x from ((select x from a) union (select z from b)) u", "a.x > x, b.z > x"),
    ("duckdb", "select m from a, (select x + 1 m)", "a.x > m"),
    ("tsql", "select v.m from a cross apply (values (x), (y)) v (m)", "a.x > m, a.y > m"),
    ("snowflake", "select x + 1 m from a join b on m = b.k", "a.x > m"),
    ("clickhouse", "select k, z from a final join b on a.k = b.k", "a.k > k, b.z > z"),
    ("snowflake", "select column1 m, x from (values (1), (2)), a", "a.x > x"),
    ("mysql", "select a.k from a join b on a.k = b.k group by k order by k", "a.k > k"),
]
STRUCTS = [
    ("spark", "select who.* from e", "e.who.name > name, e.who.home > home"),
    ("bigquery", "select e.who.* except (name) from e", "e.who.home > home"),
    (
        "postgres",
        "select (who).*, ((who).home).city from e",
        "e.who.name > name, e.who.home > home, e.who.home.city > city",
    ),
    ("spark", "with s as (select who.home h from e) select h.* from s", "e.who.home.city > city"),
    ("spark", "select WHO.NAME n, who['home'] h from e", "e.who.name > n, e.who.home > h"),
    ("spark", "select who.name from e who", "e.who.name > name"),
    ("spark", "select items[0].sku, items.qty from e", "e.items[].sku > sku, e.items[].qty > qty"),
    ("bigquery", "select doc.some.key m from e", "e.doc > m"),
    ("bigquery", "select s.m from (select struct(x as m, y as n) s from a)", "a.x > m"),
    ("bigquery", "select s.* from (select struct(1 as one, y) s from a)", "a.y > y"),
    ("spark", "select s.i.n from (select named_struct('m', x, 'i', named_struct('n', y)) s from a)", "a.y > n"),
    ("duckdb", "select struct_extract({'m': x, 'n': y}, 'n') v from a", "a.y > v"),
    ("bigquery", "select r.x from (select array_agg(a order by k limit 1)[offset(0)] r from a)", "a.x > x, a.k ~ x"),
    ("bigquery", "select u.* from (select any_value(b) u from b)", "b.k > k, b.z > z"),
    ("bigquery", "select (select as struct x, y).y m from a", "a.y > m"),
    ("bigquery", "select as value who from e", "e.who.name > name, e.who.home > home"),
    ("postgres", "select to_jsonb(b) m from b", "b.k > m, b.z > m"),
    ("snowflake", "select object_construct(* exclude k) m from b", "b.z > m"),
]
TABLE_FUNCTIONS = [
    ("bigquery", "select i.sku, qty from e, unnest(items) i", "e.items[].sku > sku, e.items[].qty > qty"),
    ("bigquery", "select i.* from e, e.items i", "e.items[].sku > sku, e.items[].qty > qty"),
    (
        "bigquery",
        "select (select max(qty) from unnest(items) where sku = id) m from e",
        "e.items[].qty > m, e.items[].sku ~ m, e.id ~ m",
    ),
    ("bigquery", "select tags from e, unnest(tags) tags with offset o order by o", "e.tags > tags"),
    ("bigquery", "select v from a, unnest([struct(k as n, x as v), struct(1, y), (2, 3)])", "a.x > v, a.y > v"),
    ("bigquery", "select (select max(g) from unnest(xs) g where g > low) m from bare", "bare.xs > m, bare.low ~ m"),
    ("trino", "select s, q from e cross join unnest(items) u (s, q)", "e.items[].sku > s, e.items[].qty > q"),
    ("trino", "select n from a cross join unnest(x, y) with ordinality u (m, n, o)", "a.y > n"),
    ("postgres", "select * from c, unnest(w) u", "c.j > j, c.w > w, c.w > u"),
    ("postgres", "select d ->> 'p' m from e, jsonb_array_elements(doc) d", "e.doc > m"),
    ("postgres", "select key, value from bare, lateral jsonb_each(doc)", "bare.doc > key, bare.doc > value"),
    ("postgres", "select r.p from e, jsonb_to_recordset(doc) r (p int)", "e.doc > p"),
    ("postgres", "select value, g from bare, generate_series(1, 3) g", "bare.value > value"),
    ("duckdb", "select x, g.generate_series n from a, generate_series(1, 3) g", "a.x > x"),
    ("spark", "select x, id from a, range(3)", "a.x > x"),
    ("clickhouse", "select x, number from a, numbers(3)", "a.x > x"),
    ("postgres", "select n from a, rows from (unnest(x), unnest(y)) u (m, n)", "a.y > n"),
    ("duckdb", "select u.i.sku from e, unnest(items) u (i)", "e.items[].sku > sku"),
    ("duckdb", "select i.qty from (select unnest(items) i from e)", "e.items[].qty > qty"),
    ("spark", "select i.sku from e lateral view explode(items) v as i", "e.items[].sku > sku"),
    ("spark", "select i.sku, p from e lateral view posexplode(items) v as p, i", "e.items[].sku > sku, e.items > p"),
    ("spark", "select qty from e lateral view inline(items) v", "e.items[].qty > qty"),
    ("spark", "select inline(items) from e", "e.items[].sku > sku, e.items[].qty > qty"),
    ("spark", "select explode(tags) from e", "e.tags > col"),
    ("spark", "select key, value from bare lateral view explode(m) v", "bare.m > key, bare.m > value"),
    ("spark", "select g from a join e on k = id lateral view explode(tags) v as g", "e.tags > g"),
    ("hive", "select p from e lateral view json_tuple(doc, 'p', 'q') v as p, q", "e.doc > p"),
    ("hive", "select transform(x) using 'cat' as (m, n) from a", "a.x > m, a.x > n"),
    ("snowflake", "select f.value:p m, index from e, table(flatten(doc)) f", "e.doc > m, e.doc > index"),
    ("snowflake", "select s.value from a, lateral split_to_table(x, ',') s", "a.x > value"),
    ("tsql", "select p from e cross apply openjson(doc) with (p int '$.p')", "e.doc > p"),
    ("tsql", "select n.c.value('.', 'int') m from bare cross apply doc.nodes('/r') n (c)", "bare.doc > m"),
    ("duckdb", "select unnest(who) from e", "e.who.name > name, e.who.home > home"),
    ("tsql", "select value from a cross apply string_split(x, ',')", "a.x > value"),
    ("mysql", "select p from e, json_table(doc, '$[*]' columns (p int path '$.p')) j", "e.doc > p"),
    ("oracle", "select q.p from e, xmltable('/r' passing e.doc columns p number path 'p') q", "e.doc > p"),
    ("sqlite", "select json_each.value from e, json_each(e.doc)", "e.doc > value"),
    ("redshift", "select i.sku from e s, s.items i", "e.items[].sku > sku"),
    ("redshift", "select i.sku from e s, s.items i at n", "e.items[].sku > sku"),
    ("clickhouse", "select g, items.sku from e array join tags as g, items", "e.tags > g, e.items[].sku > sku"),
]
PIVOTS = [
    (
        "duckdb",
        "create table t as (pivot a on k in ('m', 'n') using sum(x))",
        "a.y > y, a.x > m, a.x > n, a.k ~ m, a.k ~ n",
    ),
    ("duckdb", "from (pivot a on k in ('m') using sum(x) s, max(y) h)", "a.x > m_s, a.y > m_h, a.k ~ m_s, a.k ~ m_h"),
    (
        "duckdb",
        "select * from (pivot bare on k in ('m') using sum(x) group by g)",
        "bare.g > g, bare.x > m, bare.k ~ m",
    ),
    ("duckdb", "select k, v from (unpivot a on x, y into name n value v)", "a.k > k, a.x > v, a.y > v"),
    ("duckdb", "select value from (unpivot a on columns(* exclude (k)))", "a.x > value, a.y > value"),
    ("oracle", "select m_s from a pivot (sum(x) s, max(y) h for k in (1 as m))", "a.x > m_s, a.k ~ m_s"),
    ("bigquery", "select s_m from a pivot (sum(x) s for k in ('m'))", "a.x > s_m, a.k ~ s_m"),
    ("tsql", "select p.[1] m from a s pivot (sum(s.x) for s.k in ([1])) p", "a.x > m, a.k ~ m"),
    (
        "bigquery",
        "select m, n from a unpivot ((m, n) for l in ((k, x) as 'p', (y, x) as 'q'))",
        "a.k > m, a.y > m, a.x > n",
    ),
    ("spark", "select stack(2, 'x', x, 'y', y) as (l, v) from a", "a.x > v, a.y > v"),
    ("spark", "select v from a lateral view stack(2, k, x, k, y) s as l, v", "a.x > v, a.y > v"),
    (
        "snowflake",
        "select * from a match_recognize (partition by k measures last(u.x) m pattern (u+) define u as x > 0)",
        "a.k > k, a.x > m",
    ),
]
NO_COLUMNS = [
    ("oracle", "select s.nextval n, rowid r, a.rowid q, rownum i, user u, sysdate d, uid v, x from a", "a.x > x"),
    ("oracle", "select level l, connect_by_isleaf f from bare connect by prior k = j", ""),
    ("oracle", "select level from bare", "bare.level > level"),
    ("postgres", "select user u, ctid c, tableoid o, localtimestamp l, $1 p from bare", ""),
    ("postgres", "select xmin m, a.xmax n from a", ""),
    ("spark", "select user, _metadata.file_path p from bare", "bare.user > user"),
    ("bigquery", "select _partitiontime p from a where _table_suffix > '1'", ""),
    (
        "snowflake",
        "select metadata$action m, $2 n, a.$3 o, identifier('k') p, $v q from a",
        "a.x > n, a.y > o, a.k > p",
    ),
    ("trino", 'select "$path" p from a', ""),
    ("tsql", "select next value for s n, @v m, datepart(dw, x) d, y.value('p', 'int') v from a", "a.x > d, a.y > v"),
    ("bigquery", "select date_trunc(x, week(monday)) m, last_day(y, month) n from a", "a.x > m, a.y > n"),
    (None, "select date_trunc(x, isoweek) m, timestamp_diff(x, y, hour) n from a", "a.x > m, a.x > n, a.y > n"),
    ("redshift", "select date_part(dow, x) m, dateadd(hrs, 1, y) n from a", "a.x > m, a.y > n"),
    ("sqlite", 'select "text" m, "x" n from a', "a.x > n"),
    ("mysql", 'select "text" m from a', ""),
    ("spark", "select aggregate(tags, 0, (s, g) -> s + g.n + id) m from e", "e.tags > m, e.id > m"),
    ("duckdb", "select [v + 1 for v in x if v > k] m, #3 n, k.abs() o from a", "a.x > m, a.k ~ m, a.y > n, a.k > o"),
    ("clickhouse", "with x + 1 as v select v * 2 m, o + 1 n, y o from a", "a.x > m, a.y > n, a.y > o"),
    ("postgres", "select x from a order by x limit all", "a.x > x"),
]
EXPRESSIONS = [
    ("oracle", "select decode(k, 1, x, y) m from a", "a.k ~ m, a.x > m, a.y > m"),
    ("clickhouse", "select sumIf(x, k) m, multiIf(k, x, y) n from a", "a.x > m, a.k ~ m, a.k ~ n, a.x > n, a.y > n"),
    (
        "duckdb",
        "select y + 1 n, sum(x) over v m from a window u as (partition by k), v as (u order by n)",
        "a.y > n, a.x > m, a.k ~ m, a.y ~ m",
    ),
    ("duckdb", "select columns('^[xy]') from a", "a.x > x, a.y > y"),
    ("duckdb", "select * exclude (b.k, y) from a, b", "a.k > k, a.x > x, b.z > z"),
    ("snowflake", "select * ilike 'X%' from a", "a.x > x"),
    ("teradata", "select x (title 'X'), y (format '9'), k + 1 (named m) from a", "a.x > x, a.y > y, a.k > m"),
]


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"), [*JOINS, *STRUCTS, *TABLE_FUNCTIONS, *PIVOTS, *NO_COLUMNS, *EXPRESSIONS]
)
def test_read_whole(dialect, sql, expected):
    found = lineage(dialect, sql)
    assert (edges(found), found.unread) == (listed(expected), "")


@pytest.mark.parametrize(
    ("dialect", "sql", "expected", "reason"),
    [
        (None, "select x, gone from a", "a.x > x", "Column gone is not in a."),
        (None, "select lower(s.gone) as gone from a s", "", "Column gone is not in a."),
        (None, "with s as (select * from a) select x from s where gone", "a.x > x", "Column gone is not in a."),
        (None, "with s as (select gone from b) select x from a", "a.x > x", "Column gone is not in b."),
        ("bigquery", "select gone from e, unnest(tags) g", "", "Column gone is not in e."),
        (None, "select gone from a, b", "", "Column gone is not in a or b."),
        (None, "select x from a join c using (k)", "a.x > x", "Column k is not in c."),
        (None, "select y from (select x from a) s", "", "Column y is not in any table"),
        (None, "select q.x from a", "", "Column q.x is not in a."),
        ("snowflake", "select gone m, y as gone from a", "a.y > gone", "Column gone is not in a."),
        ("bigquery", "select * except (gone, k) from b", "b.z > z", "Column gone is not in b."),
        (None, "create temp table w as select x, gone from a; select x from w", "a.x > x", "Column gone is not in a."),
        (None, "select k, x from a, b", "a.x > x", "Column k could come from more than one table."),
        (None, "select m from bare, bare2", "", "Column m could come from more than one table."),
        ("bigquery", "select m from bare, unnest(xs)", "", "Column m could come from more than one table."),
        (None, "select m from (select * from bare) s (m)", "", "A * stands for columns that no schema lists."),
        ("snowflake", "select hash(*) m from bare", "", "A * stands for columns that no schema lists."),
        ("postgres", "select row_to_json(r) m from bare r", "", "A * stands for columns that no schema lists."),
        ("snowflake", "select $1 m from bare", "", "A * stands for columns that no schema lists."),
        (None, "select x from a union select * from bare", "a.x > x, bare.x > x", "matched by name"),
        ("spark", "select doc.* from e", "", "A * stands for columns that no schema lists."),
        ("tsql", "select f.m from a cross apply dbo.lookup(x) f", "a.x > m", "The table function lookup is not read."),
        ("snowflake", "select m from a pivot (sum(x) for k in (any))", "a.x > m, a.k ~ m", "which columns a PIVOT has"),
    ],
)
def test_read_in_part(dialect, sql, expected, reason):
    found = lineage(dialect, sql)
    assert edges(found) == listed(expected)
    assert reason in found.unread


def test_a_schema_that_is_known_to_be_incomplete_rules_no_column_out():
    found = lineage(None, "select x, undocumented from a, b", incomplete=(DatasetName("db", "a"),))
    assert (edges(found), found.unread) == ({"a.x > x", "a.undocumented > undocumented"}, "")


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        (None, "select x from a where k > 1", ""),
        (None, "select x from (select * from a) s", ""),
        (None, "select x from (select x, y + 1 m from a) s", "a.y"),
        (None, "select m from (select m, n from bare) s", "bare.n"),
        (None, "with s as (select z from b where k = 1) select x from a", "b.k, b.z"),
        (None, "with s as (select * from a), u as (select x, y from s) select x from u", "a.y"),
        (None, "with s as (select * from a join b using (k)) select w from c", "a.k, b.k"),
        (None, "with s as (select * from a order by y) select w from c", "a.y"),
        (None, "select x from a where exists (select z from b)", "b.z"),
        (None, "select x from a where exists (select * from b)", ""),
        (None, "select x from (select x, rank() over (order by y) r from a) s", "a.y"),
        (None, "select x from a window unused as (partition by y)", "a.y"),
        ("bigquery", "select * except (y) from a", "a.y"),
        ("bigquery", "select * replace (0 as y) from a", "a.y"),
        ("snowflake", "select x from (select * rename (y as m) from a)", "a.y"),
        ("spark", "select id from e lateral view explode(tags) v as g distribute by doc", "e.tags, e.doc"),
        ("spark", "select id from (select id, who.name from e)", "e.who.name"),
        (None, "create temp table w as select x, y from a; insert into t (m) select x from w", "a.y"),
        (None, "insert into elsewhere select z from b; insert into t (m) select x from a", ""),
        (None, "delete from t where d in (select z from b); insert into t (m) select x from a", "t.d, b.z"),
        ("postgres", "delete from t using b where t.m = b.k", "t.m, b.k"),
        ("mysql", "delete t from t join b on t.m = b.k where z", "t.m, b.k, b.z"),
        ("tsql", "delete d from t d join b on d.m = b.k", "t.m, b.k"),
    ],
)
def test_columns_that_are_named_and_feed_nothing(dialect, sql, expected):
    found = lineage(dialect, sql)
    assert {f"{it.dataset.name}.{it.field}" for it in found.references} == listed(expected)
    assert found.unread == ""


@pytest.mark.parametrize(
    ("dialect", "sql", "columns"),
    [
        ("duckdb", "select * from (select x, k from a) p join b using (k)", "x k z"),
        ("sqlite", "select * from (select x, k from a) p natural join b", "x k z"),
        ("postgres", "select * from (select x, k from a) p join b using (k)", "k x z"),
        ("duckdb", "select * from a join b on a.k = b.k", "k x y k_1 z"),
        ("duckdb", "select x a, y A, k a_1, 4 a from a", "a A_1 a_1_1 a_2"),
    ],
)
def test_columns_are_ordered_and_named_as_the_database_does(dialect, sql, columns):
    inputs, output = {DatasetName("db", it): tuple(SCHEMAS[it].split()) for it in "ab"}, DatasetName("db", "t")
    assert analyse(Question(sql, dialect, inputs, {output: ()})).columns[output] == tuple(columns.split())


def test_a_repeated_name_is_another_column_in_duckdb():
    found = lineage("duckdb", "select k, k_1 from (select * from a join b on x = z)")
    assert (edges(found), found.unread) == (listed("a.k > k, b.k > k_1"), "")


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("select gone.upper() m from a", "Column gone is not in a."),
        ("select main.upper(x) m, util.tidy(y) n from a", ""),
        ("select k, columns('^gone') from a", "A pattern in COLUMNS fits no column."),
    ],
)
def test_duckdb_needs_a_column_that_a_method_or_a_pattern_names(sql, reason):
    assert lineage("duckdb", sql).unread == reason


def test_a_star_over_a_partial_schema_is_admitted():
    partial = (DatasetName("db", "a"),)
    assert "no schema lists" in lineage("postgres", "select * from a", incomplete=partial).unread
    assert lineage("postgres", "select x, more from (select * from a) s", incomplete=partial).unread == ""
