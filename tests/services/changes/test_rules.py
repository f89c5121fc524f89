"""The pure rules: volume, lateness, SQL and types."""

from datetime import UTC, datetime
from math import exp
from random import Random

import pytest

from graph_lineage.model.time import to_instant
from graph_lineage.services.changes.column_types import same_type, widens
from graph_lineage.services.changes.overdue_rule import late_writes
from graph_lineage.services.changes.sql_text import changed_columns, tokens_of
from graph_lineage.services.changes.volume_rule import VolumeSeries
from graph_lineage.util.clock import DAY, HOUR, MINUTE

MONDAY = 4 * DAY
WEEK = [1000] * 5 + [50, 0]


def odd(volumes, first_day=0, step=DAY):
    times = [MONDAY + first_day * DAY + place * step + HOUR for place in range(len(volumes))]
    return [(each.first, each.last) for each in VolumeSeries(times, volumes).odd_volumes(0)]


@pytest.mark.parametrize(
    ("volumes", "expected"),
    [
        ([10_000, 3], []),
        ([10_000, 10_000, 3000], []),
        ([10_000, 10_000, 120, 120, 10_000, 10_000], [(2, 3)]),
        ([1000] * 9 + [400], [(9, 9)]),
        ([1000] * 9 + [2500, 1000], [(9, 9)]),
        ([3, 2, 4, 1, 3] * 3 + [0, 9], []),
        ([1000] * 22 + [100] * 40, [(22, 35)]),
        ([1000] * 22 + [100, 1] + [1000] * 5, [(22, 22), (23, 23)]),
        ([1000] * 22 + [100] + [1000] * 6 + [100], [(22, 22), (29, 29)]),
        (WEEK * 3 + [0], [(21, 21)]),
        ([*WEEK, 1000, 50], [(8, 8)]),
        (WEEK * 3 + [1000] * 6, [(26, 26)]),
        ([1000 * (day + 1) * (1 if day % 7 < 5 else 3) for day in range(60)], []),
    ],
)
def test_odd_volumes(volumes, expected):
    assert odd(volumes) == expected


@pytest.mark.parametrize("first_day", range(7))
def test_a_weekly_rhythm_is_usual_whichever_day_it_begins_on(first_day):
    assert odd((WEEK * 6)[first_day:], first_day) == []
    assert late([day * 24 for day in range(first_day, 42) if day % 7 < 5], 40 * 24) == []


def test_noise_growth_and_a_daily_rhythm_are_seldom_odd():
    random = Random(1)
    day = [0.2] * 6 + [0.5] + [1] * 12 + [0.5] * 5
    hourly = [round(1e4 * day[hour % 24] * exp(hour / 2000 + random.gauss(0, 0.15))) for hour in range(24 * 35)]
    assert len(odd(hourly, step=HOUR)) < 4
    assert (700, 700) in odd([*hourly[:700], hourly[700] // 10], step=HOUR)


def late(hours, now):
    times = [MONDAY + round(each * HOUR) for each in hours]
    return [(each.deadline - MONDAY) // MINUTE / 60 for each in late_writes(times, 0, MONDAY + now * HOUR)]


@pytest.mark.parametrize(
    ("hours", "now", "expected"),
    [
        (range(0, 24 * 4, 24), 999, []),
        (range(10), 999, []),
        (range(30), 40, [30.5]),
        (range(0, 24 * 10, 24), 24 * 10 + 11, []),
        (range(0, 24 * 10, 24), 24 * 10 + 13, [24 * 10 + 12]),
        ([24 * day for day in range(30) if day not in (15, 22)], 24 * 30, [24 * 15 + 12, 24 * 22 + 12]),
        (range(0, 168 * 5, 168), 168 * 6, [168 * 5.5]),
        ([24 * day + hour for day in range(19) for hour in range(9, 18) if day % 7 < 5], 24 * 21 + 12, [24 * 21 + 9.5]),
    ],
)
def test_overdue_writes(hours, now, expected):
    assert late(hours, now) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("select a, f(b, 1) as y from t", "SELECT a, f(b, 2) AS y FROM t", {"y"}),
        ("select a x, b y from t", "select a x, b + 1 y from t", {"y"}),
        ("select a, b and c from t", "select a, d and c from t", None),
        ("select a from t", "select a, t.b from t", {"b"}),
        ("select k, sum(b) as y from t group by k", "select k, max(b) as y from t group by k", {"y"}),
        ("select a from t where b", "select a from t where c", None),
        ("select distinct a as x, b as y from t order by x", "select distinct a as x, c as y from t order by x", None),
        ("select f(k) as k, b from t group by 1", "select g(k) as k, b from t group by 1", None),
        ("select a as x, x + 1 as y from t", "select b as x, x + 1 as y from t", None),
        ("insert into u select a, b from t", "insert into u select c, a, b from t", None),
        ("select *, 1 as y from t", "select *, 2 as y from t", None),
    ],
)
def test_which_columns_an_edit_of_sql_bears_on(before, after, expected):
    assert changed_columns(tokens_of(before, of_run=True), tokens_of(after, of_run=True)) == expected


@pytest.mark.parametrize("days", [(1, 2, 3), (1, 10)])
def test_a_job_of_some_days_of_the_month_is_overdue_only_when_it_misses_them(days):
    times = [to_instant(datetime(2026, month, day, 3, tzinfo=UTC)) for month in range(1, 9) for day in days]
    assert [each.last for each in late_writes(times, 0, times[-1] + 150 * DAY)] == [len(times) - 1]


def test_a_date_is_part_of_a_definition_and_not_of_a_run():
    edits = [f"select a from t where day >= '{day}'" for day in ("2020-01-01", "2024-01-01")]
    assert [len({tokens_of(each, of_run=of_run) for each in edits}) for of_run in (True, False)] == [1, 2]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("int4", "INTEGER", "same"),
        ("string", "character varying(9)", "same"),
        ("text", "varchar(9)", "other"),
        ("varchar(9)", "text", "wider"),
        ("DECIMAL(10, 2)", "numeric(12,2)", "wider"),
        ("DECIMAL(10,2)", "DECIMAL(10,4)", "other"),
        ("int", "long", "wider"),
        ("bigint", "int", "other"),
        ("int8", "BIGINT", "same"),
        ("INT64", "long", "same"),
        ("int8", "int64", "wider"),
        ("Int64", "Int8", "other"),
    ],
)
def test_types(old, new, expected):
    assert ("same" if same_type(old, new) else "wider" if widens(old, new) else "other") == expected
