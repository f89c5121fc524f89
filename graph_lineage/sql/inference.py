"""The server's side of SQL inference: a cache in front of a worker process."""

import json
import logging
import pickle
import re
import signal
import threading
from collections.abc import Mapping

from graph_lineage.model.lineage import Lineage
from graph_lineage.model.names import DatasetName, content_id
from graph_lineage.sql import limits
from graph_lineage.sql.wire import Answer, Question, Schemas
from graph_lineage.util.memo import Memo
from graph_lineage.workers.process import WorkerEnded, WorkerProcess

log = logging.getLogger(__name__)

_MAY_MOVE_COLUMNS = re.compile(r"\b(?:select|from|update|merge|clone|table)\b", re.IGNORECASE)
_ENTRY_BYTES = 200
_OUT_OF_TIME = -getattr(signal, "SIGPROF", 0)
"""The exit status of a worker that used up its processor time. Windows has no such limit."""


class SqlInference:
    """Parses in a process of its own, so that a statement can be stopped and never holds the server's GIL."""

    def __init__(self, cpu_seconds: float = limits.CPU_SECONDS, wall_seconds: float = limits.WALL_SECONDS) -> None:
        self._cpu_seconds = cpu_seconds
        self._wall_seconds = wall_seconds
        # A fixed hash seed makes the parser's sets, and so its answers, the same in every process.
        self._worker = WorkerProcess("graph_lineage.sql.worker", "parses SQL", PYTHONHASHSEED="0")
        self._lock = threading.Lock()
        self._cache: Memo[str, Mapping[DatasetName, Lineage]] = Memo(limits.CACHE_BYTES)

    def infer(self, sql: str, dialect: str | None, inputs: Schemas, outputs: Schemas) -> Mapping[DatasetName, Lineage]:
        """Lineage for each of `outputs` that the SQL is seen to change, with all that it reads for it. Never raises."""
        if not outputs or not _MAY_MOVE_COLUMNS.search(sql):
            return {}
        if len(sql) > limits.MAX_CHARACTERS:
            _report(outputs, f"it is longer than {limits.MAX_CHARACTERS:,} characters")
            return {}
        # Sorted, so that the order of an event's datasets changes neither the key nor the answer.
        sides = sorted(inputs.items()), sorted(outputs.items())
        key = content_id(json.dumps([sql, dialect, sides]).encode())
        with self._lock:
            if (known := self._cache.get(key)) is not None:
                return known
            try:
                answer = self._ask(Question(sql, dialect, dict(sides[0]), dict(sides[1])))
            except (OSError, RuntimeError) as error:
                # The machine's fault and not the statement's, so it is not remembered.
                self._worker.stop()
                _report(outputs, f"the SQL worker could not run: {error}")
                return {}
            if answer.problem:
                _report(outputs, answer.problem)
            self._cache.put(key, answer.lineage, len(pickle.dumps(answer)) + _ENTRY_BYTES)
            return answer.lineage

    def close(self) -> None:
        with self._lock:
            self._worker.stop()

    def _ask(self, question: Question) -> Answer:
        # A worker that something else ended says nothing about the statement, which gets a second try.
        for _ in range(2):
            try:
                if not self._worker.running:
                    self._worker.start(self._cpu_seconds)
                answer: Answer = self._worker.call("answer", question, timeout=self._wall_seconds)
                return answer
            except WorkerEnded as ended:
                if _OUT_OF_TIME and ended.status == _OUT_OF_TIME:
                    return Answer({}, f"it takes more than {self._cpu_seconds:g} s of processor time")
        return Answer({}, "the SQL worker ended twice without an answer")


def _report(outputs: Schemas, problem: str) -> None:
    log.warning("Column lineage of %.200r could not be fully read from its SQL: %s", min(outputs).name, problem)
