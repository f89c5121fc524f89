"""Which aggregate an edge names. The audit decides by that name whether the value can be read."""

import pytest

from tests.sql.test_script import flows


def ways(sql, dialect=None):
    """How `x` reaches `m`: each aggregate's name, or else the subtype."""
    (flow,) = (flow for flow in flows(sql, dialect=dialect) if (flow.field, flow.target) == ("x", "m"))
    assert all(bool(step.description) == (step.subtype == "AGGREGATION") for step in flow.transformations)
    return " ".join(step.description or step.subtype for step in flow.transformations)


@pytest.mark.parametrize(
    ("dialect", "value", "expected"),
    [
        (None, "MAX(x)", "max"),
        (None, "round(avg(x * 2), 1)", "avg"),
        (None, "count(distinct x)", "count"),
        (None, "sum(x) + max(x)", "max sum"),
        (None, "x - avg(x) over ()", "TRANSFORMATION avg"),
        (None, "max(sum(x)) over ()", "sum"),
        (None, "sum(max(x)) over ()", "sum"),
        (None, "max(x) over (partition by k)", "max"),
        (None, "first_value(x) over (order by k)", "first_value"),
        (None, "lag(x) over (order by k)", "TRANSFORMATION"),
        (None, "sum(case when x then 1 end)", "CONDITIONAL"),
        (None, "our_own(x)", "TRANSFORMATION"),
        ("postgres", "util.sum(x)", "TRANSFORMATION"),
        ("postgres", "string_agg(x, ',')", "string_agg"),
        ("postgres", "jsonb_agg(x)", "jsonb_agg"),
        ("postgres", "array_agg(y order by x)", "SORT"),
        ("postgres", "mode() within group (order by x)", "mode"),
        ("postgres", "percentile_disc(0.5) within group (order by x)", "percentile_disc"),
        ("mysql", "group_concat(x order by y)", "string_agg"),
        ("snowflake", "listagg(y) within group (order by x)", "SORT"),
        ("spark", "collect_list(x)", "array_agg"),
        ("duckdb", "arg_max(x, y)", "max_by"),
        ("trino", "max_by(y, x)", "SORT"),
        ("bigquery", "any_value(y having max x)", "SORT"),
        ("oracle", "max(y) keep (dense_rank first order by x)", "WINDOW"),
    ],
)
def test_in_one_expression(dialect, value, expected):
    assert ways(f"select {value} as m from a group by g", dialect) == expected


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select max(s) m from (select sum(x) s from a group by k) q", "sum"),
        ("select avg(s) m from (select min(x) s from a group by k) q", "avg"),
        ("create temp table w as select count(x) s from a; insert into t (m) select max(s) + 1 from w", "count"),
        ("select sum(x) m from a union all select min(x) from a", "min sum"),
    ],
)
def test_across_queries(sql, expected):
    assert ways(sql) == expected
