"""Compares `check --dbt` with DuckDB's binder: `uv run --with duckdb python bench/dbt_breaks.py PROJECT`.

PROJECT is a dbt-duckdb project after `dbt build` and `dbt docs generate`. It is only read. Each column is dropped in
turn: a model's by an edit of its SQL, which leaves catalog.json out of date, and a seed's or a source's in the
catalogue. DuckDB then binds the compiled SQL of the children against empty tables. One that fails is broken. One that
loses a column through a `*` is not, and its own children are bound next.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import click
import duckdb
import psutil
from exposures import serving, settle
from tqdm import tqdm

from graph_lineage.cli.dbt_target import project_snapshot
from graph_lineage.cli.imports import now
from graph_lineage.cli.remote import Remote
from graph_lineage.client.check import check_change
from graph_lineage.importers.dbt.artifacts import Catalog, Manifest, read_catalog, read_manifest
from graph_lineage.importers.dbt.events import Options
from graph_lineage.importers.dbt.project import Project, Relation
from graph_lineage.importers.snapshot import Inventory, Snapshot, digests_of, plan_import
from graph_lineage.sql.script import analyse
from graph_lineage.sql.wire import Answer, Question

NAMESPACE = "duckdb://bench"
TARGET_AGREEMENT, TARGET_IMPORT, TARGET_CHECK = 0.99, 30, 10

Columns = dict[str, str]
"""Each name with its type."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Case(NamedTuple):
    relation: str
    column: str
    broken: frozenset[str]
    """According to DuckDB."""
    reach: frozenset[str]
    """The relations that lose a column, and their children."""


class Binder:
    """An empty table in memory for each relation."""

    def __init__(self, relations: list[Relation], catalog: Catalog) -> None:
        self._database = duckdb.connect(config={"enable_external_access": False, "threads": 1})
        self._relations = {each.name: each for each in relations}
        self.columns: dict[str, Columns] = {}
        self.children: dict[str, list[str]] = defaultdict(list)
        self.unbound: list[str] = []
        """The models that do not bind even before a change, such as those that read files."""
        for relation in relations:
            if table := next(filter(None, (catalog.table(node.unique_id) for node in relation.nodes)), None):
                listed = sorted(table.columns.values(), key=lambda column: column.index)
                self.columns[relation.name] = {each.name: each.type for each in listed}
                self._create(relation.name, self.columns[relation.name])
        for relation in (each for each in relations if each.has_job):
            if relation.name in self.columns and self._bind(relation.name):
                for parent in relation.parents:
                    self.children[parent].append(relation.name)
            else:
                self.unbound.append(relation.name)

    def cases(self) -> Iterator[Case]:
        """In a seeded random order, the columns whose drop breaks a child, or whose name is in a child's SQL."""
        parents = [name for name, columns in self.columns.items() if self.children[name] and len(columns) > 1]
        candidates = [(name, column) for name in parents for column in self.columns[name]]
        for name, column in random.Random(0).sample(candidates, len(candidates)):
            case = self._without(name, column)
            word = re.compile(rf"(?<!\w){re.escape(column)}(?!\w)", re.IGNORECASE)
            if case.broken or any(word.search(self._relations[it].node.compiled_code) for it in self.children[name]):
                yield case

    def _without(self, name: str, column: str) -> Case:
        narrowed, reach, broken = [name], {name, *self.children[name]}, set()
        self._create(name, {each: kind for each, kind in self.columns[name].items() if each != column})
        for child in (each for each in self._relations if each in reach and each != name):
            if not (columns := self._bind(child)):
                broken.add(child)
            elif self.columns[child].keys() - columns.keys():
                self._create(child, columns)
                narrowed.append(child)
                reach.update(self.children[child])
        for each in narrowed:
            self._create(each, self.columns[each])
        return Case(name, column, frozenset(broken), frozenset(reach))

    def _create(self, name: str, columns: Columns) -> None:
        node = self._relations[name].node
        database, schema = quoted(node.database), f"{quoted(node.database)}.{quoted(node.schema_name)}"
        listed = ", ".join(f"{quoted(column)} {kind}" for column, kind in columns.items())
        self._database.execute(
            f"ATTACH IF NOT EXISTS ':memory:' AS {database}; CREATE SCHEMA IF NOT EXISTS {schema};"
            f"CREATE OR REPLACE TABLE {schema}.{quoted(node.identifier or node.alias)} ({listed})"
        )

    def _bind(self, name: str) -> Columns | None:
        try:
            rows = self._database.execute(f"DESCRIBE FROM (\n{self._relations[name].node.compiled_code}\n)").fetchall()
        except duckdb.Error:
            return None
        return {row[0]: row[1] for row in rows}


class Proposals:
    """The project with columns dropped, read as `check --dbt` reads it."""

    def __init__(self, target: Path) -> None:
        self.manifest = read_manifest((target / "manifest.json").read_text(), "manifest.json")
        self.catalog = read_catalog((target / "catalog.json").read_text(), "catalog.json")
        self.relations = {each.name: each for each in Project(self.manifest).relations()}
        # So that a seed's columns are those of the catalogue, where they can be dropped.
        for node in self.manifest.nodes.values():
            node.checksum.name = node.checksum.checksum = ""
        self._answers: dict[str, Answer] = {}
        self._imported = Inventory(digests=list(digests_of(self._snapshot(self.manifest, self.catalog)).items()))

    def edits(self, case: Case) -> Iterator[tuple[str, Any]]:
        """By the id of each node, its new SQL or its remaining columns in the catalogue."""
        relation = self.relations[case.relation]
        if relation.has_job:
            sql = relation.node.compiled_code
            yield relation.node.unique_id, f"select * exclude ({quoted(case.column)}) from (\n{sql}\n) as whole"
            return
        for node in relation.nodes:
            if table := self.catalog.table(node.unique_id):
                yield node.unique_id, {key: it for key, it in table.columns.items() if it.name != case.column}

    def events(self, cases: list[Case]) -> list[dict]:
        nodes, tables = dict(self.manifest.nodes), self.catalog.nodes | self.catalog.sources
        for key, edit in (each for case in cases for each in self.edits(case)):
            if isinstance(edit, str):
                nodes[key] = nodes[key].model_copy(update={"compiled_code": edit})
            else:
                tables[key] = tables[key].model_copy(update={"columns": edit})
        snapshot = self._snapshot(self.manifest.model_copy(update={"nodes": nodes}), Catalog(nodes=tables))
        return plan_import(snapshot, self._imported, now()).changes

    def _snapshot(self, manifest: Manifest, catalog: Catalog) -> Snapshot:
        return project_snapshot(manifest, catalog, Path(os.devnull), Options(NAMESPACE, "dbt", "acl.role."), self._ask)

    def _ask(self, question: Question) -> Answer:
        if (key := repr(question)) not in self._answers:
            self._answers[key] = analyse(question)
        return self._answers[key]


class Verdict(NamedTuple):
    case: Case
    reported: frozenset[str]
    blind: frozenset[str]
    """The datasets of the check's blind spots."""

    @property
    def agrees(self) -> bool:
        return self.reported == self.case.broken

    @property
    def silent_misses(self) -> frozenset[str]:
        return self.case.broken - self.reported - self.blind


def rounds(cases: list[Case], size: int) -> list[list[Case]]:
    """Columns that reach no relation in common cannot bear on each other, so one check can judge several."""
    packed: list[tuple[list[Case], set[str]]] = []
    for case in cases:
        free = next((it for it in packed if len(it[0]) < size and it[1].isdisjoint(case.reach)), None)
        if free is None:
            packed.append(free := ([], set()))
        free[0].append(case)
        free[1].update(case.reach)
    return [together for together, _ in packed]


def judged(remote: Remote, proposals: Proposals, cases: list[Case]) -> list[Verdict]:
    """Any disagreement is settled by a check of that column alone."""
    report = check_change(remote, proposals.events(cases))
    breaks = {(it["field"]["dataset"], it["dataset"]["name"]) for it in report["breaks"]}
    blind = frozenset(it["dataset"]["name"] for it in report["blindSpots"])
    if len(cases) == 1:
        return [Verdict(cases[0], frozenset(child for _, child in breaks), blind)]
    stray = any(all(parent not in case.reach for case in cases) for parent, _ in breaks)
    found = [Verdict(it, frozenset(child for parent, child in breaks if parent in it.reach), blind) for it in cases]
    return [it if it.agrees and not stray else judged(remote, proposals, [it.case])[0] for it in found]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of the command, the server and their workers. On a busy machine it is the steadier figure."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU)"


def timed(remote: Remote, server: psutil.Process, *arguments: str | Path) -> tuple[Cost, subprocess.CompletedProcess]:
    """A whole command, until all that it sent is in the graph."""

    def cpu_seconds() -> float:
        return sum(os.times()[2:4]) + sum(sum(it.cpu_times()[:4]) for it in (server, *server.children(recursive=True)))

    command = [sys.executable, "-m", "graph_lineage", *arguments, "--namespace", NAMESPACE, "--url", remote.url]
    clean = {key: it for key, it in os.environ.items() if not key.startswith(("GRAPH_LINEAGE_", "OPENLINEAGE_"))}
    started, used = time.perf_counter(), cpu_seconds()
    done = subprocess.run(command, env=clean, capture_output=True, text=True, check=False)
    settle(remote, server)
    return Cost(time.perf_counter() - started, cpu_seconds() - used), done


def timed_check(remote: Remote, server: psutil.Process, proposals: Proposals, target: Path, case: Case) -> Cost:
    manifest = json.loads((target / "manifest.json").read_text())
    for key, sql in proposals.edits(case):
        manifest["nodes"][key]["compiled_code"] = sql
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "manifest.json").write_text(json.dumps(manifest))
        Path(folder, "catalog.json").write_bytes((target / "catalog.json").read_bytes())
        cost, done = timed(remote, server, "check", "--dbt", folder, "--format", "json")
    if done.returncode != 1 or not done.stdout or not json.loads(done.stdout)["breaks"]:
        raise click.ClickException(f"the check of {case.relation}.{case.column} reported no break: {done.stderr}")
    return cost


def show(verdict: Verdict) -> None:
    case = verdict.case
    parts = {
        "missed, and a blind spot": (case.broken - verdict.reported) & verdict.blind,
        "missed in silence": verdict.silent_misses,
        "wrongly reported": verdict.reported - case.broken,
    }
    said = "; ".join(f"{what}: {', '.join(sorted(names))}" for what, names in parts.items() if names)
    tqdm.write(f"{case.relation}.{case.column}: {said}")


@click.command()
@click.argument("project", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--sample", type=click.IntRange(1), help="Judge only so many columns, drawn with a fixed seed.")
@click.option("--together", type=click.IntRange(1), default=1, show_default=True, help="Unrelated columns in a check.")
def main(project: Path, sample: int | None, together: int) -> None:
    """Prints each disagreement. Fails if a target is missed."""
    target = project / "target"
    proposals = Proposals(target)
    binder = Binder(list(proposals.relations.values()), proposals.catalog)
    if binder.unbound:
        click.echo(f"Left out, as DuckDB cannot bind them against empty tables: {', '.join(binder.unbound)}")
    cases = list(tqdm(islice(binder.cases(), sample), unit=" columns", disable=None))
    of_models = [case for case in cases if case.broken and proposals.relations[case.relation].has_job]
    if not of_models:
        raise click.ClickException("no model of this project has a column that another needs")

    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), {}) as (remote, server):
        importing, done = timed(remote, server, "import-dbt", target)
        if done.returncode:
            raise click.ClickException(done.stderr)
        click.echo(f"{done.stdout}It took {importing}.")
        widest = max(of_models, key=lambda case: len(case.reach))
        checks = sorted(timed_check(remote, server, proposals, target, case) for case in (widest, *of_models[:2]))
        click.echo(f"Three checks, among them the one that reaches furthest: {', '.join(map(str, checks))}")
        verdicts: list[Verdict] = []
        for each in tqdm(rounds(cases, together), unit=" checks", disable=None):
            verdicts += (found := judged(remote, proposals, each))
            for verdict in (it for it in found if not it.agrees):
                show(verdict)

    agreeing, silent = sum(it.agrees for it in verdicts), sum(bool(it.silent_misses) for it in verdicts)
    breaking = sum(bool(case.broken) for case in cases)
    click.echo(f"Judged {len(cases):,} referenced columns, of which {breaking:,} break a child")
    click.echo(f"The same broken children: {agreeing:,} ({agreeing / len(cases):.2%}). Missed in silence: {silent:,}")
    too_slow = importing.seconds > TARGET_IMPORT or checks[-1].seconds > TARGET_CHECK
    sys.exit(agreeing < TARGET_AGREEMENT * len(cases) or bool(silent) or too_slow)


if __name__ == "__main__":
    main()
