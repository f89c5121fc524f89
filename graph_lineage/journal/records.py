"""What goes into a journal, and what comes out."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from graph_lineage.journal.packing import Packer
from graph_lineage.model.errors import LineageError, Unavailable

Execute = Callable[[str, Sequence[Any]], list[Any]]
"""Runs SQL that SQLite and PostgreSQL both understand, with `?` for each parameter, and gives its rows."""


class DamagedEvent(LineageError):
    code = "DAMAGED_JOURNAL"


class Malformed(Unavailable):
    """The damage is in the database's own structures."""


class NewEvent(NamedTuple):
    body: bytes
    family: bytes
    """Events of one family tend to be alike."""
    sender: str = ""
    """The name of the key that sent it. Empty where that is unknown."""
    received: int | None = None
    """Only for an event that another journal received."""
    packed: tuple[Packer, bytes] | None = None


class Entry(NamedTuple):
    position: int
    digest: bytes
    """Names the event for good. Its position changes if it is healed, or moved to another journal."""
    received: int
    """Microseconds since 1970."""
    body: bytes
    """Matches the digest, or is empty because of `damage`."""
    sender: str = ""
    damage: str = ""
    """A sentence that names the event and what is wrong with it."""

    def intact_body(self) -> bytes:
        if self.damage:
            raise DamagedEvent(self.damage)
        return self.body


class SetAside(NamedTuple):
    position: int
    received: int
    reason: str


def marks(count: int, each: str = "?") -> str:
    return ", ".join([each] * count)


def storable(text: str) -> str:
    """PostgreSQL's text holds no NUL, and neither database takes a lone surrogate."""
    return text.replace("\0", "\\0").encode(errors="backslashreplace").decode()
