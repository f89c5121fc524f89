"""Removes old runs from the graph and its journals. `retention` decides which."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from graph_lineage.graph import maintenance
from graph_lineage.graph.lease import LEASE_SECONDS
from graph_lineage.journal.maintenance import delete_events, delete_unused_bases, list_set_aside
from graph_lineage.maintenance.retention import RetentionPlan
from graph_lineage.maintenance.site import Site
from graph_lineage.model.facts import EventFacts, JobFacts, RunFacts
from graph_lineage.model.names import JobName, run_key
from graph_lineage.model.runs import RunRecord

_AT_ONCE = 2000
_TABLES = """
CREATE TABLE runs (key TEXT PRIMARY KEY, record BLOB) WITHOUT ROWID;
CREATE TABLE events (run TEXT, journal INTEGER, position INTEGER, PRIMARY KEY (run, journal, position)) WITHOUT ROWID;
CREATE TABLE uses (document TEXT, run TEXT, PRIMARY KEY (document, run)) WITHOUT ROWID;
CREATE TABLE questions (id TEXT PRIMARY KEY, content BLOB);
CREATE TABLE doomed (key TEXT PRIMARY KEY) WITHOUT ROWID;
"""
_UNUSED = "NOT EXISTS (SELECT 1 FROM uses WHERE document = ? AND run NOT IN doomed)"


class Plan(NamedTuple):
    runs: int
    events: int
    kept: int
    """Old runs that stay, because an answer depends on them."""


class Pruning:
    def __init__(self, site: Site, before: int, progress: Callable[[int], object] = lambda _: None) -> None:
        self._site, self._notes, self._progress = site, site.notes, progress
        self._witnesses = RetentionPlan(site.notes, before)
        self._read_up_to = [0] * len(site.journals)
        self._jobs: dict[str, JobName] = {}
        self._answer: Callable[[int, bytes], EventFacts] | None = None
        self._notes.executescript(_TABLES)

    def plan(self) -> Plan:
        with maintenance.write_locked(self._site.engine) as run:
            projected = self._site.positions(run)
        set_aside = [{each.position for each in list_set_aside(journal)} for journal in self._site.journals]
        spared = set()
        for journal, position, key, facts in self._unread_events():
            # The graph may not hold the event, or needs it to recognise its checkpoint.
            settled = position < projected[journal] and position not in set_aside[journal]
            self._witnesses.see_event(facts, key, settled=settled)
            if not settled:
                spared.add(key)
            if key:
                self._absorb(journal, position, key, facts)
        old = 0
        for key, content in self._notes.execute("SELECT key, record FROM runs"):
            record = RunRecord.decode(content)
            self._add_answers(record, settled=key not in spared)
            self._witnesses.see_run(record, settled=key not in spared)
            if self._witnesses.is_old(record):
                old += 1
                self._notes.execute("INSERT INTO doomed VALUES (?)", (key,))
        self._spare(spared | self._witnesses.needed())
        [(runs,)] = self._notes.execute("SELECT count(*) FROM doomed")
        [(events,)] = self._notes.execute("SELECT count(*) FROM events WHERE run IN doomed")
        return Plan(runs, events, old - runs)

    def carry_out(self) -> tuple[int, int]:
        """How many runs and events went. The graph goes first, so a prune that is cut short can be run again."""
        runs = events = 0
        for keys in self._pages("SELECT key FROM doomed WHERE key > ? ORDER BY key LIMIT ?"):
            self._spare_latecomers()
            with maintenance.write_locked(self._site.engine) as run:
                self._spare_latecomers()
                keys = self._those(keys, "? IN doomed")
                maintenance.delete_runs(run, keys)
            runs += len(keys)
            events += self._delete_events(keys)
        for ids in self._pages("SELECT DISTINCT document FROM uses WHERE document > ? ORDER BY document LIMIT ?"):
            if unused := self._those(ids, _UNUSED):
                with maintenance.write_locked(self._site.engine) as run:
                    self._spare_latecomers()
                    maintenance.delete_documents(run, self._those(unused, _UNUSED))
        for journal in self._site.journals:
            delete_unused_bases(journal)
        time.sleep(LEASE_SECONDS)  # until no server trusts its cache unchecked
        return runs, events

    def _unread_events(self) -> Iterator[tuple[int, int, str, EventFacts]]:
        """With its journal, its position, and its run's key, which is empty for a definition."""
        for index, journal in enumerate(self._site.journals):
            for entry in journal.entries(self._read_up_to[index]):
                self._read_up_to[index] = entry.position
                self._progress(1)
                if facts := self._site.facts(entry):
                    key = run_key(facts.job.name.id, facts.run.id) if facts.job and facts.run else ""
                    uses = [(document.id, key) for document in facts.documents]
                    self._notes.executemany("INSERT OR IGNORE INTO uses VALUES (?, ?)", uses)
                    yield index, entry.position, key, facts

    def _absorb(self, journal: int, position: int, key: str, facts: EventFacts) -> None:
        assert facts.job and facts.run
        row = self._notes.execute("SELECT record FROM runs WHERE key = ?", (key,)).fetchone()
        record = RunRecord.decode(row[0]) if row else RunRecord(facts.job.name.id, facts.run.id)
        record.absorb(facts, facts.run)
        record.facets.clear()
        self._notes.execute("REPLACE INTO runs VALUES (?, ?)", (key, record.encode()))
        self._notes.execute("INSERT INTO events VALUES (?, ?, ?)", (key, journal, position))
        if facts.run.question:
            self._jobs[record.job], self._answer = facts.job.name, facts.run.answer
            asked = [each for each in facts.documents if each.id == facts.run.question]
            self._notes.executemany("INSERT OR IGNORE INTO questions VALUES (?, ?)", asked)

    def _add_answers(self, run: RunRecord, *, settled: bool) -> None:
        """As the writer does: a START's SQL counts as one more event, if the run completed without lineage."""
        for stamp, question in run.questions if run.completed_bare else ():
            assert self._answer
            [(content,)] = self._notes.execute("SELECT content FROM questions WHERE id = ?", (question,))
            answer = self._answer(stamp, content)
            answer.job, answer.run = JobFacts(self._jobs[run.job]), RunFacts(run.run_id)
            run.absorb(answer, answer.run)
            self._witnesses.see_event(answer, run.key, settled=settled, is_answer=True)
            # These stay for good: a run that completes during the prune may come to the same answer.
            self._notes.executemany(
                "INSERT OR IGNORE INTO uses VALUES (?, '')", [each[:1] for each in answer.documents]
            )

    def _spare(self, keys: set[str]) -> None:
        self._notes.executemany("DELETE FROM doomed WHERE key = ?", ((key,) for key in keys))

    def _spare_latecomers(self) -> None:
        """Servers may be running. A run that has had another event since the plan stays, with its documents."""
        self._spare({key for _, _, key, _ in self._unread_events()})

    def _delete_events(self, keys: Sequence[str]) -> int:
        query = "SELECT position FROM events WHERE run = ? AND journal = ?"
        count = 0
        for index, journal in enumerate(self._site.journals):
            positions = [position for key in keys for (position,) in self._notes.execute(query, (key, index))]
            delete_events(journal, positions)
            count += len(positions)
        return count

    def _pages(self, query: str) -> Iterator[list[str]]:
        last = ""
        while page := [row[0] for row in self._notes.execute(query, (last, _AT_ONCE))]:
            last = page[-1]
            yield page

    def _those(self, ids: Sequence[str], condition: str) -> list[str]:
        return [each for each in ids if self._notes.execute(f"SELECT {condition}", (each,)).fetchone()[0]]
