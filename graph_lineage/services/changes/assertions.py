"""Assertions that failed. The failures of one assertion in a row are one change."""

from collections.abc import Iterator

from graph_lineage.graph.read_outcomes import AssertionResult, Outcome, assertion_results, failing_datasets
from graph_lineage.model.dataset import DatasetView
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.streaks import streaks


def assertion_failures(scope: Scope) -> Iterator[Change]:
    views = failing_datasets(scope.session, scope.window) if scope.datasets is None else scope.datasets
    alike: dict[tuple[DatasetView, str, str, str], dict[str, AssertionResult]] = {}
    for view, result in sorted(assertion_results(scope.session, views, scope.window), key=lambda it: _rank(it[1])):
        alike.setdefault((view, result.name, result.kind, view.catalog.key(result.column)), {})[result.run] = result
    for (view, name, kind, _), results in alike.items():
        outcomes = sorted(Outcome(it.time, it.run, it.time, not it.success) for it in results.values())
        for streak in streaks(outcomes):
            first = results[streak.failures[0].run]
            field = view.asked_field(first.column) if first.column else None
            yield Change(
                ChangeKind.ASSERTION_FAILED,
                first.time,
                (first.member, name, kind, first.column, first.run),
                f"The assertion {name} on {field.label if field else view.name.name} failed{streak.how_often}.",
                view,
                field,
                first.job,
                first.run,
                before=first.expected,
                after=first.actual,
                count=len(streak.failures),
                repeated=streak.repeated,
                ended=streak.ended,
            )


def _rank(result: AssertionResult) -> tuple[int, bool, str, str]:
    """Of one run's results under several names the greatest counts: the later, and at one instant the failure."""
    return result.time, not result.success, result.member, result.column
