"""What the graph needs of a Cypher engine. A statement is named by its path under `cypher/`."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from graph_lineage.model.errors import Unavailable

Rows = Sequence[Sequence[Any]]

SILENT_SECONDS = 5.0
"""An engine that has not answered for this long counts as away."""


class Execute(Protocol):
    def __call__(self, statement: str, /, **parameters: Any) -> Rows: ...


class Engine(Protocol):
    name: str
    remote: bool
    """Whether it is a server, which works while this process does and reads while it writes."""

    def create_schema(self) -> None: ...

    def read(self, statement: str, parameters: Mapping[str, Any], timeout: float | None = None) -> Rows:
        """Raises `Unavailable` when the engine is out of reach, and `TimedOut` after `timeout` seconds."""

    def transaction(self, meanwhile: Iterable[object] = ()) -> AbstractContextManager[Execute]:
        """Commits when the block ends. An engine that has to wait for that takes steps of `meanwhile`."""

    def silence(self) -> float:
        """For how many seconds it has not answered at all. It takes no time to ask."""

    def bookmarks(self) -> Collection[str]:
        """What another process must `adopt` to read everything that this one has read or written."""

    def adopt(self, bookmarks: Collection[str]) -> None: ...

    def close(self) -> None: ...


def until_visible() -> Iterator[None]:
    """Tries for something that the graph points to. A commit on Neo4j comes into view piece by piece."""
    for pause in (0, 0.002, 0.02, 0.1, 0.4):
        if pause:
            time.sleep(pause)
        yield
    raise Unavailable("the graph is being rebuilt; try again in a moment")


def has_nothing_to_do(parameters: Mapping[str, Any]) -> bool:
    """A statement that unwinds an empty `$rows` or `$ids` is not worth a round trip."""
    return not parameters.get("rows", True) or not parameters.get("ids", True)
