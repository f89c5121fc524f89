"""Writes events to a scratch graph, as the projection would write them to the stored one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from graph_lineage.graph.overlay.copies import Copies
from graph_lineage.graph.overlay.reads import OverlayReads
from graph_lineage.graph.overlay.scratch import Scratch
from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.write.batch import Batch
from graph_lineage.graph.write.workspace import Workspace, WriterMemory
from graph_lineage.model.errors import GraphChanged
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.scripts import Answer, Script

AnswerScript = Callable[[str, Script], Answer]
"""Parses a script, given the id of the question."""


class Overlay(NamedTuple):
    session: ReadSession
    reads: OverlayReads
    touched: list[str]
    """The ids of the datasets that the writer looked at. No other has changed."""


@contextmanager
def overlaid(stored: ReadSession, events: Sequence[EventFacts], answer: AnswerScript | None) -> Iterator[Overlay]:
    """The events must be later than all that is stored of their datasets. Without `answer`, no SQL is read."""
    with closing(Scratch(stored.time_left)) as scratch:
        copies, stamp = Copies(stored, scratch), stored.read("read/meta")
        try:
            _write(copies, events, answer, stored.time_left)
        except (KeyError, RuntimeError):
            if stored.read("read/meta") != stamp:  # So the copies may be from both sides of a write.
                raise GraphChanged from None
            raise
        copies.finish()
        reads = OverlayReads(stored, scratch, copies.owns)
        yield Overlay(stored.through(lambda _: reads), reads, copies.datasets())


def _write(
    copies: Copies, events: Sequence[EventFacts], answer: AnswerScript | None, check_time: Callable[[], object]
) -> None:
    memory = WriterMemory()
    waiting = Batch(Workspace(copies.execute, memory)).add(events)
    while answer and waiting.any:
        answers = []
        for question, script in waiting.questions.items():
            check_time()
            answers.append(answer(question, script))
        waiting = Batch(Workspace(copies.execute, memory)).add([], answers)
