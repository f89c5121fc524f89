import pytest

from graph_lineage.model.disclosure import Disclosure, disclosure_of
from graph_lineage.model.lineage import IDENTITY, Flow, Transformation
from graph_lineage.model.names import DatasetName

NONE, POSSIBLE, CERTAIN = Disclosure
HASHED = Transformation("DIRECT", "TRANSFORMATION", masking=True)


def aggregate(description):
    return Transformation("DIRECT", "AGGREGATION", description)


def of(*steps, field="pay"):
    return disclosure_of(Flow(DatasetName("db", "t"), field, "out", steps))


DESCRIPTIONS = {
    NONE: [
        *("sum", "SUM", "sum()", "Count Distinct", "countDistinct", "count(*)", "count(1)", "COUNT(DISTINCT t.pay)"),
        *("sum(pay) / max(days)", "max(days) * sum(`Pay`)", "max(count(pay))", "sum(max(pay))", "sum(a) / count(*)"),
        *("round(avg(renamed), 2)", "cast(sum(renamed) as decimal(10, 2)) AS total", "sum(renamed)::numeric"),
        "sum(pay) over (partition by max(pay) order by pay)",
        "count(*) filter (where pay > 1)",
        "sum(case when kind = 'max(pay)' then pay else 0 end)",
    ],
    CERTAIN: [
        *("max", "MIN ( pay )", "any_value", "first(renamed)", "string_agg(pay, ',' order by id)", "collect_list"),
        *("sum(days) / max(pay)", 'max(t."PAY") - avg(pay)', "upper(max(renamed))", "max(pay) as sum", "max(sum)"),
        *("JSON_ARRAYAGG", "groupArray(pay)", "percentile_disc(0.5) within group (order by pay)", "max(pay"),
        "string_agg(pay, 'count(')",
    ],
    POSSIBLE: [
        *("", " ", "my_udaf", "my_udaf(pay)", "sum of the pay", "summarize(pay)", "pay - avg(pay)", "()", "))("),
        *("sum(a) / max(b)", "sum(a) + renamed", "count(*) || my_udaf(renamed)", "(" * 5000),
    ],
}


def test_an_aggregate_is_safe_only_where_it_is_known_to_hide_the_source():
    expected = {text: verdict for verdict, texts in DESCRIPTIONS.items() for text in texts}
    assert {text: of(aggregate(text)) for text in expected} == expected
    assert of(aggregate("max(job.pay) / count(id)"), field="job.pay") is CERTAIN


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ((), CERTAIN),
        ((aggregate("sum"), aggregate("max")), CERTAIN),
        ((aggregate("sum"), aggregate("")), POSSIBLE),
        ((aggregate("sum"), IDENTITY), CERTAIN),
        ((aggregate("sum"), Transformation("INDIRECT", "GROUP_BY")), NONE),
        ((aggregate("")._replace(masking=True),), NONE),
        ((HASHED, IDENTITY), POSSIBLE),
        ((IDENTITY, Transformation("INDIRECT", "JOIN", masking=True)), CERTAIN),
    ],
)
def test_the_most_open_transformation_decides(steps, expected):
    assert of(*steps) is expected
