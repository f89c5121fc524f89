"""Which old runs can go.

Keep the runs that a replay needs to reproduce first-seen and last-seen times, the latest facets, and all that is in
force at the cutoff or at an earlier instant that answers look at.
Removing the rest changes only intervals that ended before the cutoff.
"""

import sqlite3
from collections.abc import Callable, Hashable

from graph_lineage.maintenance.causal_runs import CausalRuns
from graph_lineage.maintenance.past_writes import PastWrites
from graph_lineage.model.facts import DatasetFacts, EventFacts
from graph_lineage.model.mappings import Application, Mapping
from graph_lineage.model.names import run_key
from graph_lineage.model.reports import counts_for_dataset
from graph_lineage.model.runs import Detail, RunClaims
from graph_lineage.model.statements import DATED_FACETS
from graph_lineage.model.time import Rank, instant_of, rank_of

_REPORTS = """
CREATE TABLE reports (run, dataset, output, name, stamp, facet, has_failure);
CREATE INDEX reports_by_run ON reports (run);
"""
_REPORTS_OF_RUN = """
SELECT dataset, output, name, stamp, facet, has_failure FROM reports WHERE run = ? ORDER BY stamp, facet
"""


class RetentionPlan:
    """Call `see_event` for every event, then `see_run` for every run; `needed` then names the runs to keep."""

    def __init__(self, notes: sqlite3.Connection, before: int, group_of: Callable[[str], str]) -> None:
        self._causal = CausalRuns(notes, before)
        self._past = PastWrites(notes, before, group_of)
        self._notes, self._before = notes, before
        notes.executescript(_REPORTS)
        self._firsts: dict[Hashable, tuple[int, str]] = {}
        self._lasts: dict[Hashable, tuple[int, str, str]] = {}
        self._always: set[str] = set()

    def is_old(self, run: RunClaims) -> bool:
        """An unfinished run is never old: its last event may yet come."""
        return bool(run.terminal) and run.ended < self._before

    def needed(self) -> set[str]:
        firsts, lasts = (run for _, run in self._firsts.values()), (run for _, _, run in self._lasts.values())
        return {*self._always, *firsts, *lasts, *self._causal.needed(), *self._past.needed()}

    def see_event(self, event: EventFacts, *, settled: bool) -> None:
        """An event is settled when the graph is known to hold it."""
        self._causal.see_event(event)
        self._past.see_event(event)
        if not (settled and event.run and event.job):
            return
        job, stamp, run = event.job, event.stamp, event.run_key
        sides = [tuple(each.name for each in side) for side in (event.inputs, event.outputs)]
        self._see_statement(
            (job.name, job.parent, job.tags and job.tags.id, event.script, *job.related, *sides), stamp, run
        )
        for name, facet in job.facets.items():
            self._last(("job", job.name, name), stamp, run, facet.id)
        for dataset in event.inputs:
            self._see_dataset(dataset, stamp, run, failed=False)
        for dataset in event.outputs:
            self._see_dataset(dataset, stamp, run, failed=rank_of(stamp) in (Rank.FAIL, Rank.ABORT))
        for output, side in enumerate((event.inputs, event.outputs)):
            self._notes.executemany(
                "INSERT INTO reports VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    (run, each.name.id, output, name, stamp, report.facet, report.has_failure)
                    for each in side
                    for name, report in each.reports.items()
                ],
            )
        for source in event.sources:
            self._first_and_last(source, stamp, run)

    def see_run(self, run: RunClaims, applications: dict[Mapping, Application], *, settled: bool) -> None:
        """A run is settled when the graph holds all of its events."""
        key = run.key
        for mapping, application in applications.items():
            self._causal.see_application(mapping, application, key)
            self._past.see_application(mapping, application, key)
        if not (settled and self.is_old(run)):
            relatives = filter(None, (run.detail(Detail.PARENT), run.detail(Detail.ROOT)))
            self._always.update(run_key(*relative) for relative in relatives)
            return
        self._see_reports(run)
        for each in run.readings.values():
            for measure, instant in enumerate((each.first, each.instant)):
                self._first_and_last((each.question, each.failed, measure), instant, key)
        self._first_and_last(("started", run.job, run.state), run.started, key)
        for output in run.outputs if run.failed else ():  # a notice tells when only failed runs wrote it
            self._first_and_last(("failed", output, run.lineage_of(output, run.outputs[output])[0]), run.started, key)
        for mapping, application in applications.items():
            for measure, instant in enumerate((application.started, application.stated, application.ended)):
                self._first_and_last((mapping, application.replaces, measure), instant, key)

    def _see_reports(self, run: RunClaims) -> None:
        """The last old one stays even if a newer run has replaced it, since that run may yet fail."""
        latest = {row[:3]: row[3:] for row in self._notes.execute(_REPORTS_OF_RUN, (run.key,))}
        for (dataset, _, name), (stamp, facet, has_failure) in latest.items():
            if counts_for_dataset(run_failed=run.failed, has_failure=has_failure):
                self._last(("report", dataset, name), stamp, run.key, facet)

    def _see_dataset(self, facts: DatasetFacts, stamp: int, run: str, *, failed: bool) -> None:
        schema, lineage = (each.document.id if each else "" for each in (facts.schema, facts.lineage))
        said = (facts.lifecycle, facts.renamed_from, facts.aliases, facts.ignores_case, facts.partial_schema)
        named = (facts.resolved, facts.listed_with_other_case)
        tags = facts.tags and (facts.tags.plain and facts.tags.plain.id, facts.tags.author, facts.tags.deleted)
        dated = tuple(facet.id for name in DATED_FACETS if (facet := facts.facets.get(name)))
        self._see_statement((facts.name, schema, tags, lineage, said, named, dated, failed), stamp, run)
        for name, facet in facts.facets.items():
            self._last(("dataset", facts.name, name), stamp, run, facet.id)
        if (facts.tags and (facts.tags.grants or facts.tags.deleted)) or facts.lifecycle in ("DROP", "RENAME"):
            self._always.add(run)  # each of these is a step in the history of grants

    def _see_statement(self, what: Hashable, stamp: int, run: str) -> None:
        """Keep the first and last on each side of the cutoff: the last before it may still be in force."""
        self._first_and_last((what, instant_of(stamp) < self._before), stamp, run)

    def _first_and_last(self, what: Hashable, order: int, run: str) -> None:
        self._firsts[what] = min((order, run), self._firsts.get(what, (order, run)))
        self._last(what, order, run)

    def _last(self, what: Hashable, order: int, run: str, value: str = "") -> None:
        self._lasts[what] = max((order, value, run), self._lasts.get(what, (order, value, run)))
