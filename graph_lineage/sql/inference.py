"""The server's side of SQL inference: a cache in front of a worker process."""

import logging
import re
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress

from graph_lineage.model.lineage import Lineage
from graph_lineage.model.memo import Memo
from graph_lineage.model.names import DatasetName, content_id
from graph_lineage.sql import limits
from graph_lineage.sql.wire import Answer, Question, Schemas, decode_answer, encode_question
from graph_lineage.workers.process import end, start_module

log = logging.getLogger(__name__)

_MAY_MOVE_COLUMNS = re.compile(r"\b(?:select|from|update|merge|clone|table)\b", re.IGNORECASE)
_ENTRY_BYTES = 200


class SqlInference:
    """Parses in a process of its own, so that a statement can be stopped and never holds the server's GIL."""

    def __init__(self, cpu_seconds: float = limits.CPU_SECONDS, wall_seconds: float = limits.WALL_SECONDS) -> None:
        self._cpu_seconds = cpu_seconds
        self._wall_seconds = wall_seconds
        self._worker: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._cache: Memo[str, Mapping[DatasetName, Lineage]] = Memo(limits.CACHE_BYTES)

    def infer(self, sql: str, dialect: str | None, inputs: Schemas, outputs: Schemas) -> Mapping[DatasetName, Lineage]:
        """Lineage for each of `outputs` that the SQL is seen to fill from columns. Never raises."""
        if not outputs:
            return {}
        if len(sql) > limits.MAX_CHARACTERS:
            _report(outputs, f"it is longer than {limits.MAX_CHARACTERS:,} characters")
            return {}
        question = encode_question(Question(sql, dialect, inputs, outputs))
        key = content_id(question)
        with self._lock:
            if (known := self._cache.get(key)) is not None:
                return known
            try:
                answer, size = self._ask(question) if _MAY_MOVE_COLUMNS.search(sql) else (Answer({}), 0)
            except (OSError, RuntimeError, ValueError) as error:
                # The machine's fault and not the statement's, so it is not remembered.
                self._stop()
                _report(outputs, f"the SQL worker could not run: {error}")
                return {}
            if answer.problem:
                _report(outputs, answer.problem)
            self._cache.put(key, answer.lineage, size + _ENTRY_BYTES)
            return answer.lineage

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _ask(self, question: bytes) -> tuple[Answer, int]:
        # A worker that something else ended says nothing about the statement, which gets a second try.
        line = self._exchange(question) or self._exchange(question)
        if not line:
            return Answer({}, "the SQL worker ended twice without an answer"), 0
        return decode_answer(line), len(line)

    def _exchange(self, question: bytes) -> bytes:
        worker = self._worker = self._worker or self._start()
        assert worker.stdin and worker.stdout
        watchdog = threading.Timer(self._wall_seconds, worker.kill)
        watchdog.daemon = True
        watchdog.start()
        line = b""
        try:
            with suppress(BrokenPipeError):
                worker.stdin.write(question)
                worker.stdin.flush()
                line = worker.stdout.readline()
        finally:
            watchdog.cancel()
        if line.endswith(b"\n"):
            return line
        self._stop()
        return b""

    def _start(self) -> subprocess.Popen[bytes]:
        return start_module("graph_lineage.sql.worker", str(self._cpu_seconds), PYTHONHASHSEED="0")

    def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            end(worker)


def _report(outputs: Schemas, problem: str) -> None:
    log.warning("Column lineage of %.200r could not be fully read from its SQL: %s", min(outputs).name, problem)
