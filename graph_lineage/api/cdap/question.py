"""One request to a CDAP route: its parameters, and the period that they ask about."""

import time
from functools import cached_property

from starlette.datastructures import QueryParams

from graph_lineage.api.cdap.times import parse_range
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import FOREVER, Window
from graph_lineage.services.lineage.period import Period
from graph_lineage.services.lineage.walker import Direction
from graph_lineage.util.clock import SECOND

_DIRECTIONS = {
    "incoming": Direction.BACKWARD,
    "backward": Direction.BACKWARD,
    "outgoing": Direction.FORWARD,
    "forward": Direction.FORWARD,
    "both": Direction.BOTH,
}
_LEVELS = ("level", "levels", "maxLevels")


class Question:
    def __init__(self, session: ReadSession, name: DatasetName, field: str, query: QueryParams, *, timed: bool) -> None:
        self.session, self.name, self.query, self._field = session, name, query, field
        now = int(time.time())
        start, end = query.get("start"), query.get("end")
        self.start, self.end = parse_range(*((start, end) if timed else (start or "0", end or "now+1s")), now)
        window = Window(*(min(seconds * SECOND, FOREVER) for seconds in (self.start, self.end)))
        self.period = Period(session, window, indirect=self.flag("indirect", default=True))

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
