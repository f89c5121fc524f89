"""Lineage as OpenLineage's SQL parser states it for Airflow, and what is left of it."""

import pytest

from tests.producers.facts import edges, fed_by
from tests.support import events as ol

AIRFLOW = "https://github.com/apache/airflow/tree/providers-openlineage/2.7.0"


def task(sql, stated, outputs, inputs=("raw.a", "raw.b"), producer=AIRFLOW):
    """`stated` goes on every output. `outputs` maps each to its columns."""
    columns = {target: ol.source(tuple(field.rsplit(".", 1)), None) for target, field in stated.items()} or None
    return ol.run_event(
        "task",
        inputs=[ol.dataset(name, fields=["x", "y"]) for name in inputs],
        outputs=[ol.dataset(name, columns, fields=fields.split() or None) for name, fields in outputs.items()],
        job_facets={"sql": ol.facet(query=sql)},
        producer=producer,
    )


CORRECTED = {
    "two statements without schemas": (
        task(
            "insert into m.s select x as p from raw.a; insert into m.t select y as q from raw.b",
            {"p": "raw.a.x", "q": "raw.b.y"},
            {"m.s": "", "m.t": ""},
        ),
        {"raw.a.x > m.s.p", "raw.b.y > m.t.q"},
    ),
    "one column name in two outputs": (
        task(
            "insert into m.s select x from raw.a; insert into m.t select x from raw.b",
            {"x": "raw.b.x"},
            {"m.s": "x", "m.t": "x"},
        ),
        {"raw.a.x > m.s.x?", "raw.b.x > m.t.x"},
    ),
    "an output that is only emptied or given constants": (
        task(
            "truncate m.s; insert into m.log values (1); insert into m.t select x from raw.b",
            {"x": "raw.b.x"},
            {"m.s": "x", "m.log": "", "m.t": "x"},
        ),
        {"raw.b.x > m.t.x"},
    ),
    "SQL that cannot be read": (
        task("frobnicate ((", {"p": "raw.a.x", "q": "raw.b.y"}, {"m.s": "p", "m.t": "q"}),
        {"raw.a.x > m.s.p", "raw.b.y > m.t.q"},
    ),
    "two inserts into one column": (
        task(
            "insert into m.t select x from raw.a; insert into m.t select x from raw.b", {"x": "raw.b.x"}, {"m.t": "x"}
        ),
        {"raw.a.x > m.t.x?", "raw.b.x > m.t.x?"},
    ),
    "a column list without a schema": (
        task("insert into m.t (y, x) select x, y from raw.a", {"x": "raw.a.x", "y": "raw.a.y"}, {"m.t": ""}),
        {"raw.a.x > m.t.y?", "raw.a.y > m.t.x?"},
    ),
    "columns by position": (
        task("insert into m.t select x, y from raw.a", {"x": "raw.a.x", "y": "raw.a.y"}, {"m.t": "y x"}),
        {"raw.a.x > m.t.y?", "raw.a.y > m.t.x?"},
    ),
    "a constant in the column of that name": (
        task("insert into m.t (x, p, y) select 0, x, y from raw.a", {"x": "raw.a.x", "y": "raw.a.y"}, {"m.t": "x p y"}),
        {"raw.a.x > m.t.p?", "raw.a.y > m.t.y"},
    ),
    "a CTE in a bare query": (
        task(
            'with "One" (v) as (select x from raw.a) select v as p, b.y as q from "One", raw.b',
            {"p": "public.One.v", "q": "raw.b.y"},
            {"m.t": "p q"},
        ),
        {"raw.a.x > m.t.p?", "raw.b.y > m.t.q"},
    ),
    "a subquery's alias": (
        task("insert into m.t (p) select s.x from (select x from raw.a) s", {"x": "s.x"}, {"m.t": "p"}),
        {"raw.a.x > m.t.p?"},
    ),
}
UNTOUCHED = {
    "a column list in the query's order": task(
        "insert into m.t (x, y) select x, y from raw.a", {"x": "raw.a.x", "y": "raw.a.y"}, {"m.t": "y x"}
    ),
    "a CTE that has the name of its table": task(
        "with a as (select x from raw.a) select x from a", {"x": "raw.a.x"}, {"m.t": "x"}
    ),
    "a source that the SQL does not show": task("insert into m.t select x from raw.a", {"x": "raw.c.z"}, {"m.t": "x"}),
    "a statement that cannot be read": task("insert into m.t (y select x", {"x": "raw.a.x"}, {"m.t": "x y"}),
    "two outputs with the same source": task(
        "insert into m.s select x from raw.a; insert into m.t select x from raw.a",
        {"x": "raw.a.x"},
        {"m.s": "x", "m.t": "x"},
    ),
    "another producer": task(
        "insert into m.t (y, x) select x, y from raw.a",
        {"x": "raw.a.x", "y": "raw.a.y"},
        {"m.t": "x y"},
        producer=ol.PRODUCER,
    ),
}


@pytest.mark.parametrize(("event", "expected"), CORRECTED.values(), ids=CORRECTED)
def test_a_known_fault_is_corrected(translate, event, expected):
    assert edges(translate(event)) == expected


@pytest.mark.parametrize("event", UNTOUCHED.values(), ids=UNTOUCHED)
def test_other_lineage_stays_as_stated(translate, event):
    assert edges(translate(event)) == {
        f"{source['name']}.{source['field']} > {output['name']}.{target}"
        for output in event["outputs"]
        for target, entry in output["facets"]["columnLineage"]["fields"].items()
        for source in entry["inputFields"]
    }


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "insert into m.s select count(*) from raw.a; delete from m.t where exists (select 1 from raw.b)",
            {"m.s": {"raw.a"}, "m.t": {"raw.b"}},
        ),
        (
            "create temp table w as select 1 as n from raw.a; insert into m.s select n from w;"
            "insert into m.t select x from raw.b where exists (select 1 from m.s)",
            {"m.s": {"raw.a"}, "m.t": {"raw.b", "m.s"}},
        ),
        ("insert into m.s select count(*) from raw.a; call fill_t()", {"m.s": {"raw.a", "raw.b"}, "m.t": None}),
    ],
)
def test_an_input_feeds_the_outputs_whose_statements_read_it(translate, sql, expected):
    assert fed_by(translate(task(sql, {}, {"m.s": "", "m.t": ""}))) == expected
