"""One run's own facts, by dataset: a dataset that it listed under several names is there once."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from graph_lineage.graph.paging import check_page_size
from graph_lineage.graph.read_reports import Reported, child_runs, run_assertions, run_reports, run_uses
from graph_lineage.graph.read_runs import runs_by_key
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Run, RunState
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.facts import Usage
from graph_lineage.model.reports import DELETED, Assertion


class DatasetUse(NamedTuple):
    run: Run
    dataset: DatasetView
    output: bool
    usage: Usage


class AssertionResult(NamedTuple):
    dataset: DatasetView
    assertion: Assertion

    @property
    def field(self) -> FieldView | None:
        """None for a test of the whole dataset, or of something that is none of its fields."""
        column = self.assertion.column
        return self.dataset.known_field(column) or self.dataset.known_field(column.strip('"`[]'))


def load_uses(session: ReadSession, runs: Collection[Run]) -> Mapping[str, DatasetView]:
    uses = run_uses(session, runs)
    return session.datasets(each.dataset for run in runs for each in uses[run.id])


def uses_of(session: ReadSession, run: Run, *, output: bool) -> list[DatasetUse]:
    """By name."""
    views, usages = load_uses(session, [run]), dict[DatasetView, list[Usage]]()
    for each in sorted(run_uses(session, [run])[run.id], key=lambda it: it.dataset):
        if each.output == output:
            usages.setdefault(views[each.dataset], []).append(each.usage)
    return [DatasetUse(run, view, output, _merged(usages[view])) for view in sorted(usages, key=lambda it: it.name)]


def _merged(usages: list[Usage]) -> Usage:
    return Usage._make(
        next((it for it in values if it not in (None, "")), values[0]) for values in zip(*usages, strict=True)
    )


def load_use_facets(session: ReadSession, uses: Collection[DatasetUse]) -> None:
    run_reports(session, {each.run for each in uses})
    session.describer.load_contents({facet for each in uses for facet in _facet_ids(session, each).values()})


def use_facets(session: ReadSession, use: DatasetUse) -> dict[str, Any]:
    return session.describer.contents(_facet_ids(session, use))


def _facet_ids(session: ReadSession, use: DatasetUse) -> dict[str, str]:
    # Grouped once for each run, as a stream may list thousands of datasets.
    def load(_: object) -> dict[str, dict[tuple[str, bool], list[Reported]]]:
        found: dict[tuple[str, bool], list[Reported]] = {}
        for each in run_reports(session, [use.run])[use.run.id]:
            found.setdefault((each.dataset, each.output), []).append(each)
        return {use.run.id: found}

    by_dataset = session.cached_for_query("reports by dataset", [use.run.id], load)[use.run.id]
    reported = (each for name in use.dataset.members for each in by_dataset.get((name, use.output), ()))
    latest = {each.name: each.facet for each in sorted(reported, key=lambda it: (it.stamp, it.facet))}
    return {name: facet for name, facet in latest.items() if facet != DELETED.id}


def load_assertions(session: ReadSession, runs: Collection[Run]) -> Mapping[str, DatasetView]:
    results = run_assertions(session, runs)
    return session.datasets(dataset for run in runs for dataset, _ in results[run.id])


def assertions_of(session: ReadSession, run: Run) -> list[AssertionResult]:
    """By dataset and name."""
    views = load_assertions(session, [run])
    results = {AssertionResult(views[dataset], each) for dataset, each in run_assertions(session, [run])[run.id]}
    return sorted(results, key=lambda it: (it.dataset.name, it.assertion))


def children_of(
    session: ReadSession, runs: Collection[Run], state: RunState | None, first: int
) -> dict[Run, list[Run]]:
    """Oldest first."""
    children = child_runs(session, runs)
    wanted = {run: sorted(each for each in children[run.id] if state in (None, each.state)) for run in runs}
    keys = {run: [child.key for child in each[: check_page_size(first)]] for run, each in wanted.items()}
    found = runs_by_key(session, (key for each in keys.values() for key in each))
    return {run: [child for key in each if (child := found[key])] for run, each in keys.items()}
