"""Runs, newest first."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from graph_lineage.graph.arrival_properties import arrival_from
from graph_lineage.graph.datetimes import from_text
from graph_lineage.graph.engine import Rows
from graph_lineage.graph.paging import check_page_size
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Run, RunName, RunState
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.names import run_key_prefix
from graph_lineage.model.time import DAWN, FOREVER, At, When, Window


def newest_first(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (run.started, run.id), reverse=True)


def _runs_in(session: ReadSession, rows: Rows) -> list[Run]:
    """Each row ends with a run's key."""
    runs = runs_by_key(session, (row[-1] for row in rows))
    return [run for row in rows if (run := runs[row[-1]])]


def runs_by_key(session: ReadSession, keys: Iterable[str]) -> Mapping[str, Run | None]:
    def load(missing: list[str]) -> dict[str, Run | None]:
        found = {row[0]: _run(*row) for row in session.read("read/runs", ids=missing)}
        return {key: found.get(key) for key in missing}

    return session.cached_for_query("runs", keys, load)


def _run(key: str, job: str, run_id: str, started: int, ended: int, state: str, *details: Any) -> Run:
    parent_job, parent_id, root_job, root_id, error, problems, subject, roles, approximate, *rest = details
    nominal_start, nominal_end, *arrival = rest
    return Run(
        key,
        job,
        run_id,
        started,
        ended,
        RunState.RUNNING if state == "OPEN" else RunState(state),
        RunName(parent_job, parent_id or "") if parent_job else None,
        RunName(root_job, root_id or "") if root_job else None,
        error or "",
        tuple(problems or ()),
        subject or "",
        tuple(roles or ()),
        approximate,
        arrival_from(*arrival) if arrival[-1] else None,
        from_text(nominal_start) if nominal_start else None,
        from_text(nominal_end) if nominal_end else None,
    )


class RunDatasets(NamedTuple):
    """Ids."""

    inputs: list[str]
    outputs: list[str]


def run_datasets(session: ReadSession, runs: Iterable[Run]) -> Mapping[Run, RunDatasets]:
    def load(missing: list[Run]) -> dict[Run, RunDatasets]:
        found = {run.id: RunDatasets([], []) for run in missing}
        for key, side, ids in session.read("read/run_datasets", ids=list(found)):
            found[key][side].extend(sorted(ids))
        return {run: found[run.id] for run in missing}

    return session.cached_for_query("run datasets", runs, load)


def runs_with_id(session: ReadSession, run_id: str) -> list[Run]:
    """One for each job that used this run id."""
    return newest_first(_runs_in(session, session.read("read/runs_by_run_id", prefix=run_key_prefix(run_id))))


def dataset_runs(
    session: ReadSession, views: Iterable[DatasetView], window: Window, first: int
) -> dict[DatasetView, list[Run]]:
    """By dataset, the newest runs that listed it, of those that started within the window."""
    by_id = {view.id: view for view in views}
    questions = [{"id": view.id, "names": list(view.members)} for view in by_id.values()]
    rows = session.read("read/dataset_runs", rows=questions, after=window.start, before=window.end, first=first)
    runs = runs_by_key(session, (key for _, key in rows))
    found: dict[DatasetView, list[Run]] = {view: [] for view in by_id.values()}
    for dataset_id, key in rows:
        if run := runs[key]:
            found[by_id[dataset_id]].append(run)
    return found


def latest_runs(
    session: ReadSession, job_ids: Iterable[str], first: int = 1, instant: int = FOREVER
) -> Mapping[str, list[Run]]:
    """By job, the newest of the runs that had begun by then."""
    check_page_size(first)

    def load(missing: list[str]) -> dict[str, list[Run]]:
        found: dict[str, list[Run]] = {job: [] for job in missing}
        rows = session.read("read/job_runs", rows=[{"id": job} for job in missing], first=first, instant=instant)
        for run in _runs_in(session, rows):
            found[run.job].append(run)
        return found

    return session.cached_for_query(("job runs", first, instant), job_ids, load)


def run_bounds(when: When) -> dict[str, int]:
    """A run counts if it overlaps `after` to `before`, and had stated its lineage by `stated`."""
    if isinstance(when, At):
        return {"after": DAWN, "before": when.instant + 1, "stated": when.instant}
    return {"after": when.start, "before": when.end, "stated": FOREVER}


def mapping_runs(
    session: ReadSession, mappings: Iterable[StoredMapping], when: When, first: int
) -> Mapping[str, list[Run]]:
    """By mapping, the last runs that applied it: within a window, or up to an instant."""
    check_page_size(first)
    by_id = {each.id: each for each in mappings}

    def load(missing: list[str]) -> dict[str, list[Run]]:
        limits = run_bounds(when)
        questions = [
            {
                "id": each.id,
                **limits,
                "earliest": min(limits["after"], each.runs.open_since),
                "horizon": limits["before"] + each.runs.longest,
            }
            for each in (by_id[it] for it in missing)
            if not each.defined
        ]
        rows = session.read("read/mapping_runs", rows=questions, first=first)
        runs = runs_by_key(session, (key for _, key in rows))
        found: dict[str, list[Run]] = {each: [] for each in missing}
        for mapping_id, key in rows:
            found[mapping_id] += filter(None, [runs[key]])
        return found

    return session.cached_for_query(("mapping runs", when, first), by_id, load)


def has_only_failed_writes(session: ReadSession, view: DatasetView) -> bool:
    ids = list(view.members)
    return not session.read("read/applied_writes", ids=ids) and bool(session.read("read/failed_writes", ids=ids))
