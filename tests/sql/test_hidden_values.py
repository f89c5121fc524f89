"""Forms in which a value can pass unseen. Each gives the edge, or says why it cannot."""

import pytest

from tests.sql.test_unread import lineages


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
