"""Reads the SQL that a write left waiting: parses with no lock held, then stores the answers."""

import logging
from collections.abc import Sequence

from graph_lineage.graph.meta import Checkpoint
from graph_lineage.graph.writer import Writer
from graph_lineage.model.errors import NewerFormat, Unavailable
from graph_lineage.model.scripts import Answer
from graph_lineage.openlineage.inferred import Analyse, answer, unstorable

_log = logging.getLogger(__name__)


def read_waiting_sql(writer: Writer, analyse: Analyse | None, stored: Checkpoint) -> None:
    """Until none waits. An answer can give a table its columns, for which later SQL then waits."""
    while analyse and writer.waiting.any:
        questions = writer.waiting.questions
        answers = [answer(analyse, *each) for each in questions.items()]
        if answers and _try_to_store(writer, stored, answers):
            continue
        for each in answers:  # One that the graph refuses must not hold up every later event.
            if not _try_to_store(writer, stored, [each]):
                writer.write([], stored, stored, answers=[unstorable(each.question, questions[each.question])])
        writer.write([], stored, stored, answers=[])


def _try_to_store(writer: Writer, stored: Checkpoint, answers: Sequence[Answer]) -> bool:
    try:
        writer.write([], stored, stored, answers=answers)
    except (Unavailable, NewerFormat):
        raise
    except Exception:
        _log.exception("the lineage of some SQL could not be stored")
        return False
    return True
