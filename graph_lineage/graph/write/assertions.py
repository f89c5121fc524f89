"""Each run's results of data quality tests. A test is one node, which all its runs share."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.reports import Assertion
from graph_lineage.model.runs import RunClaims
from graph_lineage.model.time import instant_of


class _Result(NamedTuple):
    """The greater one wins: the later, and at one instant the failure."""

    instant: int
    failed: bool
    severity: str
    expected: str
    actual: str


def save_assertions(space: Workspace, runs: dict[str, list[EventFacts]], stored: dict[str, RunClaims]) -> None:
    results: dict[tuple[str, str], _Result] = {}
    ids: dict[tuple[str, Assertion], str] = {}
    for run, events in runs.items():
        for instant, dataset, each in _stated(events):
            if not (test := ids.get((dataset, each))):
                test = ids[dataset, each] = each.id_on(dataset)
                texts = {"name": each.name, "kind": each.kind or None, "columnName": each.column or None}
                space.queue_once("merge_assertions", test, dataset=dataset, **texts)
            result = _Result(instant, not each.success, each.severity, each.expected, each.actual)
            results[run, test] = max(result, results.get((run, test), result))
    old = _read(space, {run for run, _ in results if run in stored and stored[run].reports})
    for (run, test), result in results.items():
        if (run, test) not in old or result > old[run, test]:
            space.queue(
                "update_results" if (run, test) in old else "create_results",
                id=run,
                assertion=test,
                reportedAt=result.instant,
                success=not result.failed,
                severity=result.severity or None,
                expected=result.expected or None,
                actual=result.actual or None,
            )


def delete_assertions(space: Workspace, runs: Collection[str]) -> None:
    """For runs that are deleted."""
    for _, test in _read(space, runs):
        space.queue_once("delete_unused_assertions", test)


def _stated(events: Sequence[EventFacts]) -> Iterator[tuple[int, str, Assertion]]:
    for event in events:
        for facts in (*event.inputs, *event.outputs):
            for report in facts.reports.values():
                yield from ((instant_of(event.stamp), facts.name.id, each) for each in report.assertions)


def _read(space: Workspace, runs: Collection[str]) -> dict[tuple[str, str], _Result]:
    return {
        (run, test): _Result(instant, not success, *(each or "" for each in texts))
        for run, test, instant, success, *texts in space.execute("read/results", ids=list(runs))
    }
