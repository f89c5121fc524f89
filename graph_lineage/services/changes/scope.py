"""Which changes are asked for."""

from collections.abc import Collection
from dataclasses import dataclass

from graph_lineage.graph.read_history import Touched, touched
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import Window
from graph_lineage.services.changes.change import CONDITIONS, Change, ChangeKind


@dataclass(frozen=True, slots=True)
class Scope:
    session: ReadSession
    window: Window
    datasets: frozenset[DatasetView] | None
    """None for all."""
    kinds: frozenset[ChangeKind]
    now: int
    sensitive_tags: Collection[str] = ()
    standing: bool = False
    """Also take what began before the window and had not been put right by its start. Only with `datasets`."""

    def candidates(self, how: Touched) -> Collection[DatasetView]:
        return touched(self.session, how, self.window) if self.datasets is None else self.datasets

    def holds(self, instant: int) -> bool:
        return self.window.start <= instant < self.window.end

    def takes(self, change: Change) -> bool:
        """Whether it occurred in the window. One that repeats lasts from its first time to its last."""
        if change.kind not in self.kinds or change.time >= self.window.end:
            return False
        lasts = change.kind is ChangeKind.OVERDUE or (self.standing and change.kind in CONDITIONS)
        unresolved = change.ended is None or change.ended > self.window.start
        return change.last_time >= self.window.start or (lasts and unresolved)

    def known(self, end: int) -> int | None:
        """An interval's end, if that came before the window's."""
        return end if end < self.window.end else None
