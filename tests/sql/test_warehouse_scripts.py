"""Whole scripts in many dialects: each gives exactly its direct edges, and is read whole."""

import json
import re
from pathlib import Path

import pytest

from graph_lineage.model.lineage import is_direct
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.script import analyse
from graph_lineage.sql.wire import Question

HERE = Path(__file__).parent
INPUTS = {
    "orders": ["id", "cust_id", "amount", "status", "day"],
    "customers": ["cid", "name", "email", "region"],
    "sales": ["id", "jan", "feb"],
}
OUTPUTS = {"t": ["a", "b", "c"], "u": ["x", "y"]}


def scripts():
    _, *parts = re.split(r"^-- (\w.+) \| (\w+) \| (.*)\n", (HERE / "warehouse_scripts.sql").read_text(), flags=re.M)
    for name, dialect, edges, sql in zip(*[iter(parts)] * 4, strict=True):
        pairs = (edge.split(" > ") for edge in edges.split(", "))
        expected = [(*source.split("."), *f"t.{target}".split(".")[-2:]) for source, target in pairs]
        yield {
            "id": f"{dialect}/{name}",
            "dialect": dialect,
            "sql": sql,
            "inputs": [table for table in INPUTS if table in sql],
            "outputs": sorted({edge[2] for edge in expected}),
            "schemas": INPUTS | OUTPUTS,
            "expected": expected,
        }


def without_their_dialect():
    """Those whose text gives it away."""
    names = {"tsql/cursor", "tsql/batches and labels", "postgres/execute", "mysql/duplicate key", "teradata/bteq"}
    return ({**case, "id": f"none/{case['id']}", "dialect": None} for case in scripts() if case["id"] in names)


def probes():
    return map(json.loads, (HERE / "probes.jsonl").read_text().splitlines())


@pytest.mark.parametrize("case", [*scripts(), *without_their_dialect(), *probes()], ids=lambda case: case["id"])
def test_a_script_gives_exactly_its_edges(case):
    def fields(tables, nested):
        listed = {DatasetName("db", table): case["schemas"].get(table, ()) for table in tables}
        return {table: tuple(name for name in names if ("." in name) is nested) for table, names in listed.items()}

    sides = fields(case["inputs"], False), fields(case["outputs"], False)
    answer = analyse(Question(case["sql"], case["dialect"], *sides, members=fields(case["schemas"], True)))
    found = {
        (flow.dataset.name, flow.field.lower(), output.name, flow.target.lower())
        for output, lineage in answer.lineage.items()
        for flow in lineage.flows
        if is_direct(flow.transformations)
    }
    assert found == set(map(tuple, case["expected"]))
    assert (answer.problem, {lineage.unread for lineage in answer.lineage.values()}) == ("", {""})
