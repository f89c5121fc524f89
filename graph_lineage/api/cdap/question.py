"""One request to a CDAP route: its parameters, and the writes and runs of its period."""

import time
from collections.abc import Iterable, Iterator
from functools import cached_property

from starlette.datastructures import QueryParams

from graph_lineage.api.cdap.times import parse_range
from graph_lineage.graph.paging import LARGEST_PAGE
from graph_lineage.graph.read_runs import dataset_runs, mapping_runs, newest_first
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Run
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import BadInput
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import FOREVER, Window
from graph_lineage.services.lineage import steps
from graph_lineage.services.lineage.walker import Direction, Hop, Walker

MICROSECONDS = 1_000_000
_DIRECTIONS = {
    "incoming": Direction.BACKWARD,
    "backward": Direction.BACKWARD,
    "outgoing": Direction.FORWARD,
    "forward": Direction.FORWARD,
    "both": Direction.BOTH,
}
_LEVELS = ("level", "levels", "maxLevels")
_FIRST_LOOK = 4


class Question:
    """CDAP matches a period against the starts of runs, so it sees less than a window of the same times does."""

    def __init__(self, session: ReadSession, name: DatasetName, field: str, query: QueryParams, *, timed: bool) -> None:
        self.session, self.name, self.query, self._field = session, name, query, field
        now = int(time.time())
        start, end = query.get("start"), query.get("end")
        self.start, self.end = parse_range(*((start, end) if timed else (start or "0", end or "now+1s")), now)
        self.window = Window(*(min(seconds * MICROSECONDS, FOREVER) for seconds in (self.start, self.end)))
        self.indirect = self.flag("indirect", default=True)
        self.truncated = False

    def flag(self, name: str, *, default: bool = False) -> bool:
        text = self.query.get(name, "").lower()
        if text not in ("", "true", "false"):
            raise BadInput(f"{name} must be true or false")
        return text == "true" if text else default

    def direction(self, default: Direction = Direction.BOTH) -> Direction:
        text = self.query.get("direction", "").lower()
        if text and text not in _DIRECTIONS:
            raise BadInput(f"direction must be one of {', '.join(_DIRECTIONS)}")
        return _DIRECTIONS.get(text, default)

    def sides(self, default: Direction = Direction.BOTH) -> list[Direction]:
        direction = self.direction(default)
        return [Direction.BACKWARD, Direction.FORWARD] if direction is Direction.BOTH else [direction]

    def levels(self, default: int) -> int:
        for name in _LEVELS:
            if text := self.query.get(name):
                if not (text.isascii() and text.isdigit() and len(text) <= 10 and int(text) >= 1):
                    raise BadInput(f"{name} must be a whole number, 1 or more")
                return int(text)
        return default

    @cached_property
    def datasets(self) -> list[DatasetView]:
        """The one asked about. An unknown dataset gives none, and so an empty answer."""
        return [view] if (view := self.session.dataset(self.name)) else []

    @property
    def fields(self) -> list[FieldView]:
        return [view.field(self._field) for view in self.datasets]

    def writes(self, views: Iterable[DatasetView], direction: Direction, *, fields: bool = True) -> list[StoredMapping]:
        found = steps.writes_at(self.session, views, direction, self.window, fields=fields)
        counting = self._counting(found)
        return [stored for stored in found if stored in counting]

    def hops(self, fields: Iterable[FieldView], side: Direction) -> list[Hop]:
        hops = list(Walker(self.session, self.window, indirect=self.indirect).step(fields, side))
        counting = self._counting({hop.mapping for hop in hops})
        return [hop for hop in hops if hop.mapping in counting]

    def passages(self, fields: Iterable[FieldView], side: Direction) -> list[steps.Passage]:
        found = [
            passage
            for field in fields
            for passage in steps.passages(self.session, field, side, self.window, indirect=self.indirect)
        ]
        counting = self._counting({passage.stored for passage in found})
        return [passage for passage in found if passage.stored in counting]

    def spread(self, fields: list[FieldView], side: Direction, levels: int) -> Iterator[Hop]:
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
