"""Removes old runs from the graph and its journals. `retention` decides which."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from graph_lineage.graph import maintenance
from graph_lineage.graph.retractions import settled_retractions
from graph_lineage.graph.writer import remove_runs
from graph_lineage.maintenance.deployment import Deployment
from graph_lineage.maintenance.retention import RetentionPlan
from graph_lineage.model.errors import Unavailable
from graph_lineage.model.facts import EventFacts

_AT_ONCE = 1000
_TABLES = """
CREATE TABLE events (run TEXT, journal INTEGER, position INTEGER, PRIMARY KEY (run, journal, position)) WITHOUT ROWID;
CREATE TABLE removable (run TEXT PRIMARY KEY) WITHOUT ROWID;
"""


class Plan(NamedTuple):
    runs: int
    events: int
    kept: int
    """Old runs that stay, because an answer depends on them."""


class Pruning:
    def __init__(self, deployment: Deployment, before: int, progress: Callable[[int], object] = lambda _: None) -> None:
        self._site, self._notes, self._progress = deployment, deployment.notes, progress
        self._retention = RetentionPlan(deployment.notes, before, maintenance.groups(deployment.engine))
        self._read_up_to = [0] * len(deployment.journals)
        self._retracted = frozenset[str]()
        self._notes.executescript(_TABLES)

    def plan(self) -> Plan:
        deployment, retention = self._site, self._retention
        with maintenance.write_locked(deployment.engine) as execute:
            projected, self._retracted = deployment.positions(execute), settled_retractions(execute).events
        set_aside = [{each.position for each in journal.list_set_aside()} for journal in deployment.journals]
        unsettled, questions = set(), set[str]()
        for journal, position, facts in self._unread_events():
            # The graph may not hold the event, or needs it to recognise its checkpoint.
            settled = position < projected[journal] and position not in set_aside[journal]
            retention.see_event(facts, settled=settled)
            if not settled:
                unsettled.add(facts.run_key)
            if facts.run:
                self._notes.execute("INSERT INTO events VALUES (?, ?, ?)", (facts.run_key, journal, position))
        for keys in self._pages("SELECT DISTINCT run FROM events WHERE run > ? ORDER BY run LIMIT ?"):
            old = set(keys)  # With any that a prune which was cut short took from the graph alone.
            for run, applications in maintenance.applications(deployment.engine, keys):
                retention.see_run(run, applications, settled=run.key not in unsettled)
                questions.update(each.question for each in run.readings.values())
                if not retention.is_old(run):
                    old.remove(run.key)
            self._notes.executemany("INSERT INTO removable VALUES (?)", ((key,) for key in old))
        [(all_old,)] = self._notes.execute("SELECT count(*) FROM removable")
        self._keep(unsettled | retention.needed())
        # Without these, the SQL of a run that stays could be read with another schema.
        changed_a_schema = maintenance.schema_changers(deployment.engine, questions)
        self._keep({key for (key,) in self._notes.execute("SELECT run FROM removable") if changed_a_schema(key)})
        [(runs,)] = self._notes.execute("SELECT count(*) FROM removable")
        [(events,)] = self._notes.execute("SELECT count(*) FROM events WHERE run IN removable")
        return Plan(runs, events, all_old - runs)

    def carry_out(self) -> tuple[int, int]:
        """How many runs and events went. The graph goes first, so a prune that is cut short can be run again."""
        runs = events = 0
        journals = self._site.journals
        for page in self._pages("SELECT run FROM removable WHERE run > ? ORDER BY run LIMIT ?"):
            entries = (journals[index].read(position - 1, 1)[0] for index, position in self._places(page))
            stated = [facts for entry in entries if (facts := self._site.facts(entry))]
            late = self._keep_latecomers()
            with maintenance.write_locked(self._site.engine) as execute:
                if settled_retractions(execute).events != self._retracted:
                    raise Unavailable(
                        "events were retracted meanwhile, which may change what has to stay: run it again"
                    )
                late |= self._keep_latecomers()
                remove_runs(execute, [facts for facts in stated if facts.run_key not in late])
            places = self._places(removed := [key for key in page if key not in late])
            for index, journal in enumerate(journals):
                journal.delete_events([position for each, position in places if each == index])
            runs, events = runs + len(removed), events + len(places)
        for journal in journals:
            journal.delete_unused_bases()
        return runs, events

    def _unread_events(self) -> Iterator[tuple[int, int, EventFacts]]:
        """Each with its journal and its position."""
        for index, journal in enumerate(self._site.journals):
            for entry in journal.entries(self._read_up_to[index]):
                self._read_up_to[index] = entry.position
                self._progress(1)
                if entry.digest.hex() not in self._retracted and (facts := self._site.facts(entry)):
                    yield index, entry.position, facts

    def _keep(self, keys: set[str]) -> None:
        self._notes.executemany("DELETE FROM removable WHERE run = ?", ((key,) for key in keys))

    def _keep_latecomers(self) -> set[str]:
        """Servers may be running. A run that has had another event since the plan stays."""
        late = {facts.run_key for _, _, facts in self._unread_events()}
        self._keep(late)
        return late

    def _places(self, keys: Sequence[str]) -> list[tuple[int, int]]:
        query = "SELECT journal, position FROM events WHERE run = ?"
        return [place for key in keys for place in self._notes.execute(query, (key,))]

    def _pages(self, query: str) -> Iterator[list[str]]:
        last = ""
        while page := [row[0] for row in self._notes.execute(query, (last, _AT_ONCE))]:
            last = page[-1]
            yield page
