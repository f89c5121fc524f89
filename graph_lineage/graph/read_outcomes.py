"""What runs came to, in order of time: completed writes, failures and assertions."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import orjson

from graph_lineage.graph.read_staging import rows_by_view
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, Window
from graph_lineage.util.lenient import members, text


class Write(NamedTuple):
    """A completed run, and what it says of one dataset."""

    time: int
    run: str
    rows: int | None
    bytes: int | None
    sql: str | None
    """The id of its `sql` facet."""
    job: str
    member: str
    """The id of the name that it used."""

    @property
    def is_measured(self) -> bool:
        return self.rows is not None or self.bytes is not None


class AssertionResult(NamedTuple):
    member: str
    """The id of the name under which the dataset was checked."""
    name: str
    column: str
    kind: str
    time: int
    run: str
    success: bool
    job: str
    expected: str | None
    actual: str | None


class Outcome(NamedTuple):
    """A finished run, or the result of an assertion in one."""

    order: int
    run: str
    time: int
    failed: bool


def applied_mappings(session: ReadSession, views: Iterable[DatasetView]) -> list[StoredMapping]:
    """Those by which runs have ever written these datasets."""
    names = [it for view in views for it in view.members]
    ids = [row[0] for each in ("changes/writers", "changes/refills") for row in session.read(each, ids=names)]
    found = session.find_mappings(ids)
    return [found[each] for each in ids if each in found]


def completed_writes(
    session: ReadSession, mappings: Iterable[StoredMapping], window: Window, earlier: int
) -> list[Write]:
    """Those that ended in the window, and at least the last `earlier` of each mapping before it. Oldest first."""
    by_id = {each.id: each for each in mappings if each.runs.first_started < window.end}
    limits = {"after": window.start, "before": window.end, "earlier": earlier, "never": DAWN}
    found = {}
    for mapping_id, *row in session.read("changes/writes", ids=list(by_id), **limits):
        job, member = by_id[mapping_id].job, by_id[mapping_id].output
        for time, run, rows, size, sql in row[0] if len(row) == 1 else [row]:
            found[time, run, member] = Write(time, run, rows, size, sql, job, member)
    return [found[key] for key in sorted(found)]


def counted_rows(session: ReadSession, jobs: Collection[str], window: Window, earlier: int) -> list[Write]:
    """The same for the row counts in these jobs' quality metrics."""
    rows = session.read("changes/row_counts", ids=list(jobs), after=window.start, before=window.end, earlier=earlier)
    return sorted({Write(time, run, count, None, None, job, member) for job, time, run, count, member in rows})


def sql_texts(session: ReadSession, facets: Collection[str]) -> dict[str, str]:
    rows = session.read("read/facets", ids=list(facets))
    return {facet: text(members(orjson.loads(content)).get("query")) for facet, content in rows}


def failed_jobs(session: ReadSession, window: Window) -> dict[str, set[str]]:
    """The jobs with a run that failed in the window, and the ids of the outputs that such runs listed."""
    found: dict[str, set[str]] = {}
    for job, output in session.read("changes/failed_jobs", after=window.start, before=window.end):
        found.setdefault(job, set()).update([output] if output else ())
    return found


def writing_jobs(session: ReadSession, views: Iterable[DatasetView]) -> set[tuple[DatasetView, str]]:
    """The ids of the jobs that have written each dataset, or were last said to."""
    return {(view, job) for view, (job,) in rows_by_view(session, "changes/writing_jobs", list(views))}


def run_outcomes(session: ReadSession, jobs: Collection[str], window: Window) -> dict[str, list[Outcome]]:
    """By job and in order of start, from its last success before the window. A job with no failure may be absent."""
    found: dict[str, list[Outcome]] = {}
    for after, ids in _by_earliest_start(session, jobs, window).items():
        for job, *outcome in session.read("changes/outcomes", ids=ids, after=after, before=window.end, never=DAWN):
            found.setdefault(job, []).append(Outcome(*outcome))
    return {job: sorted(outcomes) for job, outcomes in found.items()}


def _by_earliest_start(session: ReadSession, jobs: Collection[str], window: Window) -> dict[int, list[str]]:
    """A run that fails in the window may have started before the last success, so its job is read from its start."""
    starts: dict[str, int] = {}
    if jobs and window.start > DAWN:
        rows = session.read("changes/first_failed_starts", after=window.start, before=window.end)
        starts = {job: started for job, started in rows if started < window.start}
    earliest = min((starts[job] for job in jobs if job in starts), default=window.start)
    found: dict[int, list[str]] = {}
    for job in jobs:
        found.setdefault(earliest if job in starts else window.start, []).append(job)
    return found


def listed_by_runs(session: ReadSession, runs: Iterable[str], *, outputs: bool) -> dict[str, list[DatasetView]]:
    """By the run's key, its outputs or else its inputs."""
    ids: dict[str, list[str]] = {run: [] for run in runs}
    for run, side, listed in session.read("read/run_datasets", ids=list(ids)):
        ids[run] += sorted(listed) if side == outputs else ()
    views = session.datasets(each for listed in ids.values() for each in listed)
    return {run: [views[each] for each in listed] for run, listed in ids.items()}


def failing_datasets(session: ReadSession, window: Window) -> set[DatasetView]:
    """Those of which an assertion failed in the window."""
    ids = [row[0] for row in session.read("changes/failed_assertions", after=window.start, before=window.end)]
    views = session.datasets(ids)
    return {views[each] for each in ids}


def assertion_results(
    session: ReadSession, views: Iterable[DatasetView], window: Window
) -> set[tuple[DatasetView, AssertionResult]]:
    """Of each assertion that has a failure among them, the results from its last pass before the window."""
    named = {member: view for view in views for member in view.members}
    span = {"after": window.start, "before": window.end, "never": DAWN}
    rows = list(session.read("changes/assertions", ids=list(named), passing=False, **span))
    # A pass under one name ends a failure under another.
    aliases = {member for row in rows if len(named[row[0]].members) > 1 for member in named[row[0]].members}
    rows += session.read("changes/assertions", ids=list(aliases), passing=True, **span)
    return {(named[row[0]], AssertionResult(*row)) for row in rows}
