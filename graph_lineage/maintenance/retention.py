"""Which old runs can go. A run stays if it alone bears witness to something that the graph records.

Records of datasets, jobs, sources and mappings keep only firsts and lasts. With those runs kept, the pruned journal
replays to the very same records, and the graph needs nothing but its Run nodes deleted.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Hashable

from graph_lineage.maintenance.causal_runs import CausalRuns
from graph_lineage.model.facts import DatasetFacts, EventFacts
from graph_lineage.model.lineage import Lineage, LineageOutline
from graph_lineage.model.merging import KEPT_AT_EACH_END
from graph_lineage.model.names import run_key
from graph_lineage.model.runs import Detail, RunRecord
from graph_lineage.model.time import Rank, rank_of
from graph_lineage.model.writes import applications_of


class RetentionPlan:
    """Show it every event, then every run; `needed` then names the runs to keep."""

    def __init__(self, notes: sqlite3.Connection, before: int) -> None:
        self._causal = CausalRuns(notes, before)
        self._outlines: dict[str, LineageOutline] = {}
        self._before = before
        self._ends: dict[Hashable, dict[int, str]] = defaultdict(dict)
        self._claims: dict[Hashable, tuple[tuple[int, ...], dict[str, str]]] = {}
        self._always: set[str] = set()

    def is_old(self, run: RunRecord) -> bool:
        """An unfinished run is never old: its last event may yet come."""
        return bool(run.terminal) and run.ended < self._before

    def needed(self) -> set[str]:
        ends = (run for runs in self._ends.values() for run in runs.values())
        claims = (run for _, runs in self._claims.values() for run in runs.values())
        return {*self._always, *ends, *claims, *self._causal.needed()}

    def see_event(self, event: EventFacts, run: str, *, settled: bool, is_answer: bool = False) -> None:
        """`run` is empty for a definition. An event is settled when the graph is known to hold it."""
        self._causal.see_event(event)
        if not (run and event.job):
            return
        for lineage in filter(None, (each.lineage for each in event.outputs)):
            if lineage.document.id not in self._outlines:
                self._outlines[lineage.document.id] = LineageOutline.of(Lineage.decode(lineage.document.content))
        if not settled:
            return
        job, stamp = event.job, event.stamp
        sides = [tuple(each.name for each in side) for side in (event.inputs, event.outputs)]
        self._first_and_last((is_answer, job.name, job.parent, *job.related, *sides), stamp, run)
        for name, value in job.facets.items():
            self._claim(("job", job.name, name), (stamp,), value, run)
        for dataset in event.inputs:
            self._see_dataset(dataset, stamp, run, unwritten=False)
        for dataset in event.outputs:
            self._see_dataset(dataset, stamp, run, unwritten=rank_of(stamp) in (Rank.FAIL, Rank.ABORT))
        for source in event.sources:
            self._first_and_last(source, stamp, run)
        if event.notes or any(source.declared for source in event.sources):
            self._always.add(run)

    def see_run(self, run: RunRecord, *, settled: bool) -> None:
        """A run is settled when the graph holds all of its events."""
        key = run.key
        applications = applications_of(run, self._outlines.__getitem__)
        for mapping, application in applications.items():
            self._causal.see_application(mapping, application, key)
        if not (settled and self.is_old(run)):
            relatives = filter(None, (run.detail(Detail.PARENT), run.detail(Detail.ROOT)))
            self._always.update(run_key(*relative) for relative in relatives)
            return
        self._first_and_last(("started", run.job, run.state), run.started, key)
        for output in run.outputs if run.failed else ():  # a notice tells when only failed runs wrote it
            self._first_and_last(("failed", output, bool(run.outputs[output].lineage)), run.ended, key)
        for mapping, (started, stated, ended, _) in applications.items():
            for measure, instant in enumerate((started, stated, ended)):
                self._first_and_last((mapping, measure), instant, key)
            self._claim((mapping, "longest"), (ended - started, ended), "", key)

    def _see_dataset(self, facts: DatasetFacts, stamp: int, run: str, *, unwritten: bool) -> None:
        schema, tags, lineage = (each.document.id if each else "" for each in (facts.schema, facts.tags, facts.lineage))
        said = (facts.lifecycle, facts.renamed_from, facts.aliases, facts.ignores_case, facts.partial_schema)
        self._first_and_last((facts.name, schema, tags, lineage, said, unwritten), stamp, run)
        for timeline in filter(None, (schema, tags)):
            kind = (facts.partial_schema, facts.lifecycle == "DROP", unwritten)  # each keeps it out of the timeline
            self._first_and_last((facts.name, timeline, kind), stamp, run, KEPT_AT_EACH_END)
        for name, value in facts.facets.items():
            self._claim(("dataset", facts.name, name), (stamp,), value, run)
        if (facts.tags and facts.tags.has_role_tags) or facts.lifecycle in ("DROP", "RENAME"):
            self._always.add(run)  # each of these is a step in the history of grants

    def _first_and_last(self, what: Hashable, order: int, run: str, count: int = 1) -> None:
        runs = self._ends[what]
        # Of runs that tie, the same one is chosen whatever order the journal holds them in.
        runs[order] = max(run, runs.get(order, run))
        if len(runs) > 2 * count:
            del runs[sorted(runs)[count]]

    def _claim(self, what: Hashable, order: tuple[int, ...], value: str, run: str) -> None:
        held = self._claims.get(what)
        if held is None or order > held[0]:
            self._claims[what] = (order, {value: run})
        elif order == held[0]:
            held[1][value] = max(run, held[1].get(value, run))
