"""Reads the SQL that a write left waiting: parses with no lock held, then stores the answers."""

import logging
from collections.abc import Sequence

from graph_lineage.graph.meta import Checkpoint
from graph_lineage.graph.writer import Writer
from graph_lineage.ingest.attempts import storing_sql
from graph_lineage.model.errors import NewerFormat, Unavailable
from graph_lineage.model.scripts import Answer, Script
from graph_lineage.openlineage.inferred import Analyse, answer, unstorable

_log = logging.getLogger(__name__)


def read_waiting_sql(writer: Writer, analyse: Analyse | None, stored: Checkpoint, *, after_start: bool = False) -> None:
    """Until none waits. An answer can give a table its columns, for which later SQL then waits.

    SQL that waits `after_start` may be what killed the last writer, so its first answers are stored one by one.
    """
    while analyse and writer.waiting.any:
        questions = writer.waiting.questions
        answers = [answer(analyse, *each) for each in questions.items()]
        if answers and after_start:
            after_start = False
            for each in answers:
                with storing_sql(writer, each.question) as fatal:
                    if fatal:
                        _log.error("some SQL is left unread, as the writer keeps dying of it")
                    if fatal or not _try_to_store(writer, stored, [each]):
                        _store_as_unread(writer, stored, each.question, questions[each.question])
            continue
        if answers and _try_to_store(writer, stored, answers):
            continue
        for each in answers:  # One that the graph refuses must not hold up every later event.
            if not _try_to_store(writer, stored, [each]):
                _store_as_unread(writer, stored, each.question, questions[each.question])
        writer.write([], stored, stored, answers=[])


def _store_as_unread(writer: Writer, stored: Checkpoint, question: str, script: Script) -> None:
    writer.write([], stored, stored, answers=[unstorable(question, script)])


def _try_to_store(writer: Writer, stored: Checkpoint, answers: Sequence[Answer]) -> bool:
    try:
        writer.write([], stored, stored, answers=answers)
    except (Unavailable, NewerFormat):
        raise
    except Exception:
        _log.exception("the lineage of some SQL could not be stored")
        return False
    return True
