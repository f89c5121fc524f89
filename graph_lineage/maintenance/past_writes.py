"""The old runs that decide what is in force now, though a later run has repeated them."""

import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator

from graph_lineage.model.facts import EventFacts, Replacement
from graph_lineage.model.mappings import Application, Effect, Mapping
from graph_lineage.model.statements import stated_by_definition
from graph_lineage.model.time import instant_of

_TABLE = """
CREATE TABLE written (mapping, instant, run, siblings, PRIMARY KEY (mapping, instant, run)) WITHOUT ROWID;
CREATE INDEX written_by_siblings ON written (siblings, mapping);
"""
_LAST_UNTIL = """
SELECT instant, run, siblings FROM written WHERE mapping = :mapping
AND instant = (SELECT max(instant) FROM written WHERE mapping = :mapping AND instant <= :instant)
"""
_EMPTYING = (Effect.DROP, Effect.TRUNCATE)


class PastWrites:
    """Some answers look at a table as it was at an instant. Each mapping's last write up to that instant stays.

    Those instants are the cutoff, a rename, a definition that replaces the table, and the first time that it was
    emptied after a run that stays had read it.
    """

    def __init__(self, notes: sqlite3.Connection, before: int, group_of: Callable[[str], str]) -> None:
        self._notes, self._before, self._group_of = notes, before, group_of
        self._mappings: defaultdict[str, dict[Mapping, int]] = defaultdict(dict)
        """By group, like all below. Each has its number in the notes."""
        self._count = 0
        self._looked_at: set[tuple[str, int]] = set()
        self._emptied: defaultdict[str, list[int]] = defaultdict(list)
        self._defined_over: defaultdict[str, set[str]] = defaultdict(set)
        self._overwritten: set[str] = set()
        notes.executescript(_TABLE)

    def see_event(self, event: EventFacts) -> None:
        for dataset in () if event.run else event.outputs:
            group, instant = self._group_of(dataset.name.id), instant_of(event.stamp)
            self._defined_over[group].update(self._group_of(each.id) for each in event.sources_of(dataset))
            if dataset.renamed_from:
                self._looked_at.add((self._group_of(dataset.renamed_from.id), instant))
            if any(stated_by_definition(dataset)):
                self._looked_at.add((group, instant))
            if dataset.lifecycle in _EMPTYING:
                self._emptied[group].append(instant)

    def see_application(self, mapping: Mapping, application: Application, run: str) -> None:
        group, self._count = self._group_of(mapping.output), self._count + 1
        number = self._mappings[group].setdefault(mapping, self._count)
        for instant in {application.stated, application.ended}:
            self._notes.execute("INSERT INTO written VALUES (?, ?, ?, ?)", (number, instant, run, application.siblings))
            if mapping.renamed_from:
                self._looked_at.add((self._group_of(mapping.renamed_from), instant))
            if mapping.effect in _EMPTYING:
                self._emptied[group].append(instant)
        if application.replaces == Replacement.OVERWRITE:
            self._overwritten.add(group)

    def needed(self) -> set[str]:
        for instants in self._emptied.values():
            instants.sort()
        waiting = [*self._looked_at, *((group, self._before - 1) for group in self._mappings)]
        runs, seen = set(self._of_shared_tables()), set(waiting)
        while waiting:
            group, until = waiting.pop()
            readings = [(source, until) for source in self._defined_over.get(group, ())]
            for mapping, instant, run in self._in_force(group, until):
                runs.add(run)
                readings += ((self._group_of(source), instant) for source in mapping.inputs)
            for source, instant in readings:
                emptied = self._emptied.get(source, [])
                for following in emptied[bisect_left(emptied, instant) :][:2]:
                    new = {(source, following - 1), (source, following)} - seen if following < self._before else set()
                    seen |= new
                    waiting += new
        return runs

    def _in_force(self, group: str, until: int) -> Iterator[tuple[Mapping, int, str]]:
        """Each lane's last write and its siblings."""
        mappings = self._mappings.get(group, {})
        lanes: defaultdict[object, list[tuple[Mapping, int, str, str]]] = defaultdict(list)
        for mapping, number in mappings.items():
            lane = (mapping.writer or mapping.job, mapping.renamed_from, mapping.states_fields, mapping.effect)
            rows = self._notes.execute(_LAST_UNTIL, {"mapping": number, "instant": until})
            lanes[mapping if mapping.adds_up else lane] += (
                (mapping, instant, run, siblings) for instant, run, siblings in rows
            )
        for writes in filter(None, lanes.values()):
            last = max(instant for _, instant, _, _ in writes)
            yield from ((mapping, instant, run) for mapping, instant, run, _ in writes if instant == last)
            for siblings in {siblings for _, instant, _, siblings in writes if instant == last and siblings}:
                for mapping in {mapping for mapping, *_ in writes}:
                    query = "SELECT instant, run FROM written WHERE siblings = ? AND mapping = ? AND instant <= ?"
                    rows = self._notes.execute(
                        f"{query} ORDER BY instant DESC LIMIT 1", (siblings, mappings[mapping], until)
                    )
                    yield from ((mapping, instant, run) for instant, run in rows)

    def _of_shared_tables(self) -> Iterator[str]:
        """Whether two jobs share a table depends on the whole order of their writes."""
        for group in self._overwritten:
            if len({each.writer or each.job for each in self._mappings[group] if each.states_inputs}) > 1:
                for number in self._mappings[group].values():
                    yield from (
                        run for (run,) in self._notes.execute("SELECT run FROM written WHERE mapping = ?", (number,))
                    )
