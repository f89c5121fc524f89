"""Runs that failed or were aborted. Those of one job in a row are one change."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from graph_lineage.graph.read_catalog import job_links
from graph_lineage.graph.read_outcomes import (
    applied_mappings,
    completed_writes,
    failed_jobs,
    writing_jobs,
)
from graph_lineage.graph.read_runs import run_datasets, runs_by_key
from graph_lineage.model.catalog import Run, RunState
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import Window
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.job_streaks import job_streaks
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.streaks import Streak

_LONGEST_ERROR = 200


def run_failures(scope: Scope) -> Iterator[Change]:
    session = scope.session
    writers = writing_jobs(session, scope.datasets or ())
    by_job = job_streaks(session, _jobs(scope, writers), scope.window, _writing_elsewhere(scope, writers))
    found = [(job, streak) for job, each in by_job.items() for streak in each]
    runs = runs_by_key(session, (each.run for _, streak in found for each in streak.failures))
    failed = [[run for each in streak.failures if (run := runs[each.run])] for _, streak in found]
    listed = run_datasets(session, (run for each in failed for run in each))
    jobs = session.jobs(by_job)
    links = job_links(session, (jobs[job] for job in by_job))
    # A producer often lists no dataset when a run fails, so the job's outputs stand in.
    outputs = [
        {each for run in its_runs for each in listed[run].outputs} or links[job].outputs
        for (job, _), its_runs in zip(found, failed, strict=True)
    ]
    session.datasets(each for ids in outputs for each in ids)
    for (_, streak), its_runs, ids in zip(found, failed, outputs, strict=True):
        if its_runs:
            change = _change(scope, streak, its_runs, ids)
            yield _unless_rewritten(scope, change) if scope.takes(change) else change


def _unless_rewritten(scope: Scope, change: Change) -> Change:
    """A job that failed before the window and never ran again no longer concerns what others have written since."""
    start = scope.window.start
    if change.last_time >= start:
        return change
    mappings = (it for it in applied_mappings(scope.session, change.datasets) if it.runs.last_ended > change.last_time)
    writes = completed_writes(scope.session, mappings, Window(start, start), 1)
    written = {each.member for each in writes if each.time > change.last_time}
    left = [view for view in change.datasets if written.isdisjoint(view.members)]
    return replace(change, dataset=left[0] if left else None, others=tuple(left[1:]))


def _writing_elsewhere(scope: Scope, writers: Collection[tuple[DatasetView, str]]) -> set[str]:
    """Jobs that last listed other outputs. Their later successes may hide a failure that still stands."""
    if not scope.standing:
        return set()
    jobs = scope.session.jobs(job for _, job in writers)
    links = job_links(scope.session, (jobs[job] for _, job in writers))
    return {job for view, job in writers if view.members.keys().isdisjoint(links[job].outputs)}


def _jobs(scope: Scope, writers: Collection[tuple[DatasetView, str]]) -> Collection[str]:
    """Those that may have a failure to report."""
    if scope.datasets is None:
        return failed_jobs(scope.session, scope.window)
    members = {member for view in scope.datasets for member in view.members}
    listing = {job for job, outputs in failed_jobs(scope.session, scope.window).items() if outputs & members}
    return listing | {job for _, job in writers}


def _change(scope: Scope, streak: Streak, runs: list[Run], outputs: Collection[str]) -> Change:
    first, named = runs[0], scope.session.datasets(outputs)
    views = sorted({named[each] for each in outputs}, key=lambda it: (it not in (scope.datasets or ()), it.name))
    verb = "was aborted" if all(run.state is RunState.ABORT for run in runs) else "failed"
    error = next((run.error.strip() for run in reversed(runs) if run.error.strip()), "")
    why = f": {error.splitlines()[0][:_LONGEST_ERROR].removesuffix('.')}" if error else ""
    return Change(
        ChangeKind.RUN_FAILED,
        streak.failures[0].time,
        (first.id,),
        f"The job {scope.session.jobs([first.job])[first.job].name} {verb}{streak.how_often}{why}.",
        views[0] if views else None,
        job=first.job,
        run=first.id,
        after=error or None,
        count=len(streak.failures),
        repeated=streak.repeated,
        ended=streak.ended,
        others=tuple(views[1:]),
    )
