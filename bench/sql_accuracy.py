"""Precision and recall of lineage inferred from SQL, against the column lineage that producers stated.

    uv run python bench/sql_accuracy.py [--show] FILE_OR_FOLDER...

Reads files of one OpenLineage event a line. Each distinct pair of SQL and stated lineage counts once.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from graph_lineage.model.lineage import Lineage, is_direct
from graph_lineage.model.names import DatasetName
from graph_lineage.openlineage import dbt
from graph_lineage.sql.inference import SqlInference
from graph_lineage.sql.wire import Question


class Edge(NamedTuple):
    kind: str
    dataset: str
    field: str
    target: str


class Case(NamedTuple):
    sql: str
    dialect: str | None
    inputs: tuple
    output: DatasetName
    columns: tuple[str, ...]
    stated: frozenset[Edge]
    incomplete: tuple[DatasetName, ...]


def _edge(direct: bool, dataset: str, field: str, target: str) -> Edge:
    # Producers attach a key to the whole write or to each column, so an indirect edge is compared by its source alone.
    return Edge("direct" if direct else "indirect", dataset.casefold(), field.casefold(), target.casefold() * direct)


def _facet(owner: dict, name: str) -> dict:
    return (owner.get("facets") or {}).get(name) or {}


def _columns(dataset: dict) -> tuple[str, ...]:
    return tuple(field["name"] for field in _facet(dataset, "schema").get("fields") or ())


def _stated(output: dict) -> Iterator[Edge]:
    facet = _facet(output, "columnLineage")
    for target, lineage in (facet.get("fields") or {}).items():
        for source in lineage.get("inputFields") or ():
            types = {step.get("type") for step in source.get("transformations") or ()}
            yield _edge(not types or "DIRECT" in types, source["name"], source["field"], target)
    for source in facet.get("dataset") or ():
        yield _edge(False, source["name"], source["field"], "")


def cases(path: Path) -> list[Case]:
    found = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        event = json.loads(line)
        sql = _facet(event.get("job") or {}, "sql")
        inputs = tuple(
            (DatasetName(each["namespace"], each["name"]), _columns(each)) for each in event.get("inputs") or ()
        )
        # As the server does, allow that dbt lists only the documented columns where it gives no types.
        incomplete = tuple(
            DatasetName(each["namespace"], each["name"])
            for each in event.get("inputs") or ()
            if dbt.is_producer(event.get("producer") or "", _facet(event.get("job") or {}, "jobType"))
            and not all(field.get("type") for field in _facet(each, "schema").get("fields") or ())
        )
        for output in event.get("outputs") or ():
            if sql.get("query") and (stated := frozenset(_stated(output))):
                name = DatasetName(output["namespace"], output["name"])
                case = Case(sql["query"], sql.get("dialect"), inputs, name, _columns(output), stated, incomplete)
                found[case.sql, name, stated] = case
    return list(found.values())


def inferred(inference: SqlInference, case: Case) -> set[Edge]:
    question = Question(
        case.sql, case.dialect, dict(case.inputs), {case.output: case.columns}, incomplete=case.incomplete
    )
    answer = inference.analyse(question).lineage
    return {
        _edge(is_direct(flow.transformations), flow.dataset.name, flow.field, flow.target)
        for flow in answer.get(case.output, Lineage()).flows
    }


def measure(paths: list[Path], show: bool = False) -> dict[str, Counter]:
    """Counts for each file: statements, and for each kind the edges stated, inferred and agreed on."""
    counts: dict[str, Counter] = defaultdict(Counter)
    with closing(SqlInference()) as inference:
        for path in paths:
            for case in cases(path):
                ours, count = inferred(inference, case), counts[path.stem]
                if not any(edge.kind == "indirect" for edge in case.stated):
                    # Some producers never report keys, so a statement without any says nothing of ours.
                    ours = {edge for edge in ours if edge.kind == "direct"}
                count["statements"] += 1
                for label, edges in (("stated", case.stated), ("inferred", ours), ("agreed", ours & case.stated)):
                    count.update((edge.kind, label) for edge in edges)
                if show and ours != case.stated:
                    print(f"\n{path.stem}: {case.output.name}\n{case.sql}")
                    for edge in sorted(ours ^ case.stated):
                        print("  only", "inferred:" if edge in ours else "stated:  ", *edge)
    return counts


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print every disagreement")
    arguments = parser.parse_args()
    files = [file for path in arguments.paths for file in (sorted(path.glob("*.ndjson")) if path.is_dir() else [path])]
    counts = measure(files, arguments.show)
    print("| Events | Statements | Direct precision | Direct recall | Indirect precision | Indirect recall |")
    print("|---|---|---|---|---|---|")
    for name, count in (*counts.items(), ("all", sum(counts.values(), Counter()))):
        shares = (
            _share(count[kind, "agreed"], count[kind, whole])
            for kind in ("direct", "indirect")
            for whole in ("inferred", "stated")
        )
        print(f"| {name} | {count['statements']} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
