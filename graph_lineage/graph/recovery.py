"""What servers note in the graph so as to carry on after a crash, and to agree on emptying it. It outlasts that."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from graph_lineage.graph import meta
from graph_lineage.graph.engine import Engine, Execute, Rows
from graph_lineage.graph.meta import Checkpoint


class Attempt(Struct, frozen=True):
    """Noted before some events are projected. If the checkpoint has not moved by the next start, the writer died."""

    after: int
    events: int
    deaths: int = 0
    """Earlier ones on this single event."""


class Reply(Struct, frozen=True):
    """A server's word on whether it can replay its journal."""

    at: float
    checked: bool = False
    problem: str = ""
    affected: bool = False
    """Its journal has an event of a retraction that is due."""


class Recovery(Struct, omit_defaults=True):
    """Its dictionaries are by the id of a journal, unless they say otherwise."""

    attempts: dict[str, Attempt] = {}
    sql_attempts: dict[str, int] = {}
    """By the id of a question: the writers that began to store its answer, and have not finished."""
    lost: dict[str, set[Checkpoint]] = {}
    """Checkpoints that a journal turned out not to reach, as after a restore. The graph kept those events."""
    skipped: dict[str, set[int]] = {}
    """The positions of events that were damaged before they were projected."""
    due: set[str] = set()
    """The retractions whose events the graph may still hold."""
    call: str = ""
    """Random. A new one asks each server for a new reply."""
    replies: dict[str, Reply] = {}
    awaited: dict[str, int] = {}
    """How much of each journal the graph held before it was emptied, until it does again."""

    def ask_again(self) -> None:
        self.call, self.replies = meta.new_token(), {}


def decoded(rows: Rows) -> Recovery:
    return msgspec.json.decode(rows[0][0], type=Recovery) if rows else Recovery()


def read(engine: Engine) -> Recovery:
    return decoded(engine.read("read/recovery", {}))


@contextmanager
def changing(execute: Execute) -> Iterator[Recovery]:
    """For whoever holds the write lock."""
    notes = decoded(execute("read/recovery"))
    yield notes
    execute("write/recovery", json=msgspec.json.encode(notes).decode())


@contextmanager
def editing(engine: Engine) -> Iterator[Recovery]:
    """The graph's token stays, so no cache is lost."""
    with engine.transaction() as execute:
        meta.lock(execute)
        with changing(execute) as notes:
            yield notes
