"""Datasets' completed writes and counted rows, in order of time."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Mapping

from graph_lineage.graph.read_outcomes import Write
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import DAWN, Window
from graph_lineage.services.changes.seasonality import WEEKS
from graph_lineage.services.changes.volume_rule import MOST_REPEATS, RECENT_WRITES
from graph_lineage.util.clock import DAY, WEEK

EARLIER_WRITES = MOST_REPEATS + RECENT_WRITES + 2
_LONGER_HISTORY = WEEKS * WEEK + DAY

Load = Callable[[Collection[DatasetView], Window, int], Iterable[Write]]
"""The writes of these datasets in a window, and at least so many before it."""


class Series:
    """The writes of the window and a few before it are read at once.

    The weeks before are read only where those hint at something, so a dataset that runs evenly costs little.
    """

    def __init__(self, load: Load, views: Collection[DatasetView], window: Window) -> None:
        self._load, self._window = load, window
        self.recent = self._read(views, window)

    def by_job(self) -> list[tuple[DatasetView, list[Write]]]:
        """Cut to the last few before the window. Earlier ones may have holes, as each mapping gives its own last."""
        return [
            (view, each[max(0, bisect_left(each, (self._window.start,)) - EARLIER_WRITES) :])
            for view, writes in self.recent.items()
            for each in by_job(writes)
        ]

    def longer(self, since: Mapping[DatasetView, int]) -> dict[DatasetView, list[Write]]:
        """Each dataset from some weeks before its instant. Those of one week are read together."""
        by_week: dict[int, list[DatasetView]] = {}
        found: dict[DatasetView, list[Write]] = {}
        for view, instant in since.items():
            if bisect_left(self.recent[view], (self._window.start,)) < EARLIER_WRITES:  # It has no more.
                found[view] = self.recent[view]
            else:
                by_week.setdefault(instant // WEEK, []).append(view)
        for views in by_week.values():
            start = max(DAWN, min(since[view] for view in views) - _LONGER_HISTORY)
            found |= self._read(views, Window(start, self._window.end))
        return found

    def _read(self, views: Collection[DatasetView], window: Window) -> dict[DatasetView, list[Write]]:
        named = {member: view for view in views for member in view.members}
        runs: dict[DatasetView, dict[str, Write]] = {view: {} for view in views}
        for write in self._load(views, window, EARLIER_WRITES):
            # A run may list one dataset under two names, and give its volume under one.
            if write.member in named and (write.run not in (its := runs[named[write.member]]) or write.is_measured):
                its[write.run] = write
        return {view: list(found.values()) for view, found in runs.items()}


def by_job(writes: Iterable[Write]) -> Iterable[list[Write]]:
    found: dict[str, list[Write]] = {}
    for write in writes:
        found.setdefault(write.job, []).append(write)
    return found.values()
