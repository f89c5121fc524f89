"""Assertions that failed. The failures of one assertion in a row are one change."""

from collections.abc import Iterator

from graph_lineage.graph.read_outcomes import AssertionResult, Outcome, assertion_results, failing_datasets
from graph_lineage.model.dataset import DatasetView
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.streaks import streaks


def assertion_failures(scope: Scope) -> Iterator[Change]:
    views = failing_datasets(scope.session, scope.window) if scope.datasets is None else scope.datasets
    alike: dict[tuple[DatasetView, str, str, str, str], dict[str, AssertionResult]] = {}
    for view, result in assertion_results(scope.session, views, scope.window):
        alike.setdefault((view, result.member, result.name, result.kind, result.column), {})[result.run] = result
    for (view, member, name, kind, column), results in alike.items():
        field = view.asked_field(column) if column else None
        outcomes = sorted(Outcome(it.time, it.run, it.time, not it.success) for it in results.values())
        for streak in streaks(outcomes):
            first = results[streak.failures[0].run]
            yield Change(
                ChangeKind.ASSERTION_FAILED,
                first.time,
                (member, name, kind, column, first.run),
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
