"""Forms in which a value can pass unseen. Each gives the edge, or says why it cannot."""

import pytest

from graph_lineage.model import reasons
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.script import analyse
from graph_lineage.sql.wire import Question
from tests.sql.test_unread import FILL, lineages


@pytest.mark.parametrize(
    ("dialect", "call", "masking"),
    [
        ("postgres", "util.hash(x)", False),
        ("postgres", "util.md5(x)", False),
        ("postgres", "mask(x)", False),
        ("spark", "myschema.mask(x)", False),
        ("tsql", "dbo.count(x)", False),
        ("postgres", "pg_catalog.md5(x)", True),
        ("postgres", "md5(util.clean(x))", True),
        ("spark", "mask(x)", True),
        ("snowflake", "hash(x)", True),
    ],
)
def test_only_a_built_in_function_masks(dialect, call, masking):
    (flow,) = lineages(f"insert into t (p) select {call} from a", dialect)["t"].flows
    assert [step.masking for step in flow.transformations] == [masking]


def test_a_reason_that_an_audit_looks_for_is_not_crowded_out():
    sql = "insert into t select k, x, x from a; copy t from '/f'; update t set q = = 1; call more()"
    assert "procedure" in lineages(sql, "postgres")["t"].unread


@pytest.mark.parametrize(
    ("more", "lasts"),
    [
        ("insert into extra select x from a", True),
        ("insert into bare (v) select x from a", True),
        ("create view extra as select * from bare", True),
        ("create temp table w as select x from a; alter table w rename to extra", True),
        ("create temp table w (v int); insert into w select x from a", False),
        ("select x into temp w from a", False),
        ("insert into log select count(x), now() from a", False),
        ("create table w as select x from a; drop table t; alter table w rename to t", False),
    ],
)
def test_a_copy_into_a_table_that_is_no_output_is_reported(more, lasts):
    inputs = {DatasetName("db", "a"): ("k", "x"), DatasetName("db", "bare"): ()}
    answer = analyse(Question(f"{FILL}; {more}", "postgres", inputs, {DatasetName("db", "t"): ("p", "q")}))
    assert list(answer.side_effects.values()) == [(reasons.UNLISTED_WRITE,)] * lasts


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        (
            "postgres",
            "do $$ declare v text; w text; begin loop insert into t (p) values (v); v := w; "
            "select x into w from a; end loop; end $$",
        ),
        ("tsql", "declare @v int while 1 = 1 begin insert into t (p) values (@v) select @v = x from a end"),
        ("mysql", "while true do insert into t (p) values (@v); select x into @v from a; end while"),
    ],
)
def test_a_loop_may_assign_a_variable_after_its_use(dialect, sql):
    assert [(it.field, it.target) for it in lineages(sql, dialect)["t"].flows] == [("x", "p")]
