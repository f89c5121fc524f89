"""Pages of runs, newest first."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from graph_lineage.graph.paging import Page, check_page_size, read_cursor, write_cursor
from graph_lineage.graph.read_pages import jobs_matching
from graph_lineage.graph.read_runs import runs_by_key, runs_with_id
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Run, RunState
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import ALL_TIME, DAWN, FOREVER, Window
from graph_lineage.model.words import NO_WORDS, Words

_FEW_JOBS = 200
"""Up to so many, their runs are read and sorted. With more, a walk back through all runs soon fills a page."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RunFilter:
    job: str = ""
    dataset: DatasetView | None = None
    wrote: bool = False
    """Only the runs that list `dataset` as an output."""
    role: str = ""
    subject: str = ""
    state: RunState | None = None
    window: Window = ALL_TIME
    instant: int = FOREVER
    """Only the runs begun by then. `state` is the one that they were in then, as `Run.state_at` has it."""
    words: Words = NO_WORDS
    """In the job's namespace and name or, if no job has them, in the run's id."""


def _parameters(session: ReadSession, wanted: RunFilter) -> dict[str, Any] | None:
    """None if no run can match."""
    jobs, id_part = None, ""
    if wanted.words and not (jobs := jobs_matching(session, wanted.words)):
        id_part = " ".join(wanted.words.each)
        # A whole id leads to its job, which spares a walk through all runs.
        jobs = [run.job for run in runs_with_id(session, id_part)] or None
    if wanted.job:
        jobs = [wanted.job] if jobs is None or wanted.job in jobs else []
    if jobs == [] or wanted.window.start == wanted.window.end:
        return None
    return {
        **({"ids": list(wanted.dataset.members), "wrote": wanted.wrote} if wanted.dataset else {}),
        "anyJob": jobs is None,
        "jobs": jobs or [""],
        "job": jobs[0] if jobs else "",
        "idPart": id_part,
        "role": wanted.role,
        "subject": wanted.subject,
        "state": wanted.state.value if wanted.state else "",
        "after": wanted.window.start,
        "before": min(wanted.window.end, wanted.instant + 1),
        "instant": wanted.instant,
    }


def _scope(asked: dict[str, Any]) -> str:
    """Which runs a statement starts from."""
    if "ids" in asked:
        return "dataset_runs"
    if not asked["anyJob"] and len(asked["jobs"]) <= _FEW_JOBS:
        return "runs_of_jobs"
    return "failed_runs" if asked["state"] in (RunState.FAIL.value, RunState.ABORT.value) else "runs"


def list_runs(session: ReadSession, wanted: RunFilter, first: int, after: str | None = None) -> Page[Run]:
    check_page_size(first)
    cursor_time, cursor_id = read_cursor(after, FOREVER, "")
    if (asked := _parameters(session, wanted)) is None:
        return Page([])
    scope = _scope(asked)
    statement = "read/list_job_runs" if scope == "runs_of_jobs" and len(asked["jobs"]) == 1 else f"read/list_{scope}"
    cursor = {"cursorTime": max(DAWN, min(cursor_time, FOREVER)), "cursorId": cursor_id}
    rows = session.read(statement, first=first + 1, **asked, **cursor)
    by_key = runs_by_key(session, (key for (key,) in rows[:first]))
    runs = [run for (key,) in rows[:first] if (run := by_key[key])]
    return Page(runs, write_cursor(runs[-1].started, runs[-1].id) if runs and len(rows) > first else None)


def count_runs(session: ReadSession, wanted: RunFilter) -> int:
    if (asked := _parameters(session, wanted)) is None:
        return 0
    statement = "read/count_all_runs" if wanted == RunFilter() else f"read/count_{_scope(asked)}"
    return sum(row[0] for row in session.read(statement, **asked))


def runs_of_datasets(
    session: ReadSession, views: Iterable[DatasetView], window: Window, first: int
) -> Mapping[DatasetView, list[Run]]:
    """By dataset, the newest runs that read or wrote it and overlap the window."""
    limits = {"after": window.start, "before": window.end, "first": check_page_size(first)}

    def load(missing: list[DatasetView]) -> dict[DatasetView, list[Run]]:
        questions = [{"id": view.id, "names": list(view.members)} for view in missing if window.start < window.end]
        rows = session.read("read/list_newest_runs", rows=questions, **limits)
        runs = runs_by_key(session, (key for _, key in rows))
        found: dict[str, list[Run]] = {view.id: [] for view in missing}
        for dataset_id, key in rows:
            found[dataset_id] += filter(None, [runs[key]])
        return {view: found[view.id] for view in missing}

    return session.cached_for_query(("runs of datasets", window, first), views, load)
