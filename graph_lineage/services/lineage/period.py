"""The writes, hops and runs of a period, matched by when runs started."""

from collections.abc import Iterable, Iterator

from graph_lineage.graph.paging import LARGEST_PAGE
from graph_lineage.graph.read_runs import dataset_runs, mapping_runs, newest_first
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Run
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import Window
from graph_lineage.services.lineage import steps
from graph_lineage.services.lineage.walker import Direction, Hop, Walker

_FIRST_LOOK = 4


class Period:
    """It sees less than a window of the same times, which also holds the runs that started earlier and overlap it."""

    def __init__(self, session: ReadSession, window: Window, *, indirect: bool = True) -> None:
        self.session, self.window, self.indirect = session, window, indirect
        self.truncated = False
        """Whether a list of runs was cut at the largest page."""

    def writes(self, views: Iterable[DatasetView], direction: Direction, *, fields: bool = True) -> list[StoredMapping]:
        found = steps.writes_at(self.session, views, direction, self.window, fields=fields)
        counting = self._counting(found)
        return [stored for stored in found if stored in counting]

    def hops(self, fields: Iterable[FieldView], side: Direction) -> list[Hop]:
        """By the name of the dataset and the field that they reach."""
        hops = list(Walker(self.session, self.window, indirect=self.indirect).step(fields, side))
        counting = self._counting({hop.mapping for hop in hops})
        counted = (hop for hop in hops if hop.mapping in counting)
        return sorted(counted, key=lambda hop: (hop.far.dataset.name, hop.near.dataset.name, hop.far.name))

    def field_uses(self, fields: list[FieldView], side: Direction) -> list[steps.FieldUse]:
        found = list(steps.field_uses(self.session, fields, side, self.window, indirect=self.indirect))
        counting = self._counting({use.stored for use in found})
        return [use for use in found if use.stored in counting]

    def hops_within(self, fields: list[FieldView], side: Direction, levels: int) -> Iterator[Hop]:
        """Every hop within so many of these fields, nearest first."""
        seen = set(fields)
        while fields and levels:
            self.session.time_left()
            hops = self.hops(fields, side)
            yield from hops
            fields, levels = list(dict.fromkeys(hop.far for hop in hops if hop.far not in seen)), levels - 1
            seen.update(fields)

    def runs(self, mappings: Iterable[StoredMapping]) -> dict[StoredMapping, list[Run]]:
        """Newest first. A definition has none."""
        mappings = list(mappings)
        found = mapping_runs(self.session, mappings, self.window, LARGEST_PAGE)
        self.truncated |= any(len(found[stored.id]) == LARGEST_PAGE for stored in mappings)
        return {stored: self._started(found[stored.id]) for stored in mappings}

    def recent_runs(self, mappings: Iterable[StoredMapping]) -> dict[StoredMapping, list[Run]]:
        """Only the last few, but at least one if there is any."""
        mappings = list(mappings)
        found = mapping_runs(self.session, mappings, self.window, _FIRST_LOOK)
        recent = {stored: self._started(found[stored.id]) for stored in mappings}
        return recent | self.runs(it for it in mappings if not recent[it] and len(found[it.id]) == _FIRST_LOOK)

    def accesses(self, views: Iterable[DatasetView]) -> set[Run]:
        """The runs that listed one of these as an input or an output, and did not fail."""
        found = dataset_runs(self.session, views, self.window, LARGEST_PAGE + 1).values()
        self.truncated |= any(len(runs) > LARGEST_PAGE for runs in found)
        return {run for runs in found for run in runs[:LARGEST_PAGE] if not run.failed}

    def _started(self, runs: Iterable[Run]) -> list[Run]:
        return newest_first(run for run in runs if run.started >= self.window.start)

    def _counting(self, overlapping: Iterable[StoredMapping]) -> set[StoredMapping]:
        counting = set(overlapping)
        older = [it for it in counting if not it.defined and it.runs.first_started < self.window.start]
        return counting - {stored for stored, runs in self.recent_runs(older).items() if not runs}
