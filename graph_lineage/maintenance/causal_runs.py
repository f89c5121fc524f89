"""The old runs that `causal` traces of later times depend on.

Such a trace keeps a path if each hop has a run that ends no earlier than the previous hop's started. Going backward
and always choosing the run that ended last finds such runs whenever there are any. That choice first reaches past
the cutoff at some mapping's last old run, so following it from each of those finds every run that is needed.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from graph_lineage.model.facts import EventFacts
from graph_lineage.model.mappings import Application, Mapping
from graph_lineage.model.time import DAWN

MOST_HOPS = 20
"""Around a cycle the choice would go on into the past for ever."""

_TABLE = "CREATE TABLE applied (mapping, started, ended, run, PRIMARY KEY (mapping, started, run)) WITHOUT ROWID"
_LAST_TO_END = """
SELECT run, ended FROM applied WHERE mapping = :mapping AND started <= :bound AND started >= (
    SELECT max(started) FROM applied WHERE mapping = :mapping AND started <= :bound
) - :longest ORDER BY ended DESC, run DESC LIMIT 1
"""


@dataclass(slots=True)
class _History:
    number: int
    last_old_end: int = DAWN
    longest: int = 0
    has_later_runs: bool = False


class CausalRuns:
    def __init__(self, notes: sqlite3.Connection, before: int) -> None:
        self._notes, self._before = notes, before
        self._histories: dict[Mapping, _History] = {}
        self._untimed: dict[str, set[str]] = defaultdict(set)
        """By dataset, those that reach it with no run between: its other names, and what its definitions read."""
        notes.execute(_TABLE)

    def see_event(self, event: EventFacts) -> None:
        for dataset in (*event.inputs, *event.outputs):
            for alias in dataset.aliases:
                self._untimed[dataset.name.id].add(alias.name.id)
                self._untimed[alias.name.id].add(dataset.name.id)
        for dataset in () if event.run else event.outputs:
            sources = [*event.sources_of(dataset), dataset.renamed_from]
            self._untimed[dataset.name.id].update(name.id for name in sources if name)

    def see_application(self, mapping: Mapping, application: Application, run: str) -> None:
        if not mapping.states_fields:
            return
        history = self._histories.setdefault(mapping, _History(len(self._histories)))
        if application.ended >= self._before or application.open:
            history.has_later_runs = True
            return
        history.last_old_end = max(history.last_old_end, application.ended)
        history.longest = max(history.longest, application.ended - application.started)
        row = (history.number, application.started, application.ended, run)
        self._notes.execute("INSERT INTO applied VALUES (?, ?, ?, ?)", row)

    def needed(self) -> set[str]:
        writers = self._in_force_later()
        frontier = {(mapping, self._before) for mappings in writers.values() for mapping in mappings}
        chosen: set[tuple[Mapping, str]] = set()
        for _ in range(MOST_HOPS):
            steps, frontier = frontier, set()
            for mapping, bound in steps:
                history = self._histories[mapping]
                asked = {"mapping": history.number, "bound": bound, "longest": history.longest}
                for run, ended in self._notes.execute(_LAST_TO_END, asked):
                    if (mapping, run) not in chosen:
                        chosen.add((mapping, run))
                        sources = self._with_untimed(mapping.inputs)
                        frontier.update((each, ended) for source in sources for each in writers.get(source, ()))
        return {run for _, run in chosen}

    def _in_force_later(self) -> dict[str, list[Mapping]]:
        """By output: each job's last mapping before the cutoff, and those that it applies after."""

        def lane(mapping: Mapping) -> tuple[object, ...]:
            return mapping.output, mapping.job, mapping.renamed_from, mapping.inferred, mapping.adds_up and mapping

        last: dict[tuple[object, ...], int] = {}
        for mapping, history in self._histories.items():
            last[lane(mapping)] = max(history.last_old_end, last.get(lane(mapping), DAWN))
        writers = defaultdict(list)
        for mapping, history in self._histories.items():
            if history.has_later_runs or history.last_old_end == last[lane(mapping)]:
                writers[mapping.output].append(mapping)
        return writers

    def _with_untimed(self, datasets: Iterable[str]) -> set[str]:
        reached, new = set(), set(datasets)
        while new:
            reached |= new
            new = {source for each in new for source in self._untimed.get(each, ())} - reached
        return reached
