"""What a journal offers beside `Journal` when several servers share it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from graph_lineage.journal.records import Entry
from graph_lineage.journal.store import Journal


class Report(NamedTuple):
    """What the projector tells the other servers."""

    position: int | None
    """None until it has asked the graph."""
    problem: str | None
    failing: bool
    """Whether another server should have a try."""


class View(NamedTuple):
    """A shared journal at a recent moment."""

    position: int = 0
    """The projector's."""
    problem: str | None = None
    silence: float = 0.0
    """Seconds since the projector last reported."""
    furthest: int = 0
    retries: Sequence[int] = ()
    """The set-aside events that the projector is asked to try again."""
    files: Mapping[str, bytes] | None = None
    """None until the database has answered once."""


class Move(NamedTuple):
    """One journal's part in one run of `move-journal`."""

    journal: str
    position: int
    """How far it was read."""
    digest: bytes
    retired: bool
    """Whether its server was stopped, so that this was all of it."""
    after: int
    until: int
    """The shared journal's positions between these two hold only events of that run."""


class Election(ABC):
    @property
    @abstractmethod
    def term(self) -> int:
        """0 unless this server is the projector. It has another number each time that it becomes so."""

    @abstractmethod
    def announce(self) -> None:
        """Sends the report now."""

    @abstractmethod
    def close(self) -> None: ...


class SharedJournal(Journal):
    view = View()
    """Kept fresh by `watch`."""
    on_change: Callable[[], None] | None = None
    """Called when the view, the last position or `reconnections` has changed."""

    @abstractmethod
    def watch(self) -> None:
        """For a server: from now on, follow the other servers' writes, and fail fast while the database is away."""

    @abstractmethod
    def stand_for_election(self, report: Callable[[], Report], is_able: Callable[[], bool] = lambda: True) -> Election:
        """It is elected only while it `is_able`."""

    @abstractmethod
    def changing_file(self, name: str) -> AbstractContextManager[bytearray]:
        """Its content, to change in place. Others wait their turn."""

    @abstractmethod
    def append_damaged(self, entry: Entry) -> int:
        """Keeps the name of another journal's damaged event, so that it can be healed. Says whether it was new."""

    def files(self) -> dict[str, bytes]:
        """What a data folder holds beside its journal: the keys."""
        return dict(self._query("SELECT name, content FROM files"))

    def position_of(self, digest: bytes) -> int | None:
        return next((row[0] for row in self._query("SELECT position FROM events WHERE digest = ?", digest)), None)

    def ask_for_retry(self, position: int) -> None:
        self._change("INSERT INTO retries VALUES (?) ON CONFLICT DO NOTHING", position)

    def awaits_retry(self, position: int) -> bool:
        return bool(self._query("SELECT 1 FROM retries WHERE position = ?", position))

    def end_retry(self, position: int) -> None:
        self._change("DELETE FROM retries WHERE position = ?", position)

    def moves(self) -> list[Move]:
        return [Move(*row) for row in self._query(f"SELECT {', '.join(Move._fields)} FROM moves ORDER BY number")]

    def record_moves(self, moves: Sequence[Move]) -> None:
        with self._writing() as execute:
            for move in moves:
                execute(f"INSERT INTO moves ({', '.join(Move._fields)}) VALUES (?, ?, ?, ?, ?, ?)", move)
