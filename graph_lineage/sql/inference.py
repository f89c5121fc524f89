"""The server's side of SQL inference: a cache in front of a worker process."""

import logging
import pickle
import signal
import threading
from collections import Counter

from graph_lineage.model.errors import Unavailable
from graph_lineage.model.names import content_id
from graph_lineage.sql import limits
from graph_lineage.sql.wire import Answer, Question, unread
from graph_lineage.util.memo import Memo
from graph_lineage.workers.process import WorkerEnded, WorkerProcess

log = logging.getLogger(__name__)

_ENTRY_BYTES = 200
_MOST_DEATHS = 4
_OUT_OF_TIME = -getattr(signal, "SIGPROF", 0)
"""The exit status of a worker that used up its processor time. Windows has no such limit."""


class SqlInference:
    """Parses in a process of its own, so that a statement can be stopped and never holds the server's GIL."""

    def __init__(
        self, cpu_seconds: float = limits.CPU_SECONDS, wall_seconds: float = limits.WALL_SECONDS, *, quiet: bool = False
    ) -> None:
        """`quiet`: SQL that cannot be read is not logged."""
        self._quiet = quiet
        self._cpu_seconds = cpu_seconds
        self._wall_seconds = wall_seconds
        # A fixed hash seed makes the parser's sets, and so its answers, the same in every process.
        self._worker = WorkerProcess("graph_lineage.sql.worker", "parses SQL", PYTHONHASHSEED="0")
        self._lock = threading.Lock()
        self._cache: Memo[str, Answer] = Memo(limits.CACHE_BYTES)
        self._deaths = Counter[str]()

    def analyse(self, question: Question) -> Answer:
        """Raises Unavailable for a fault of the machine, so that the question is asked again."""
        key = content_id(ascii(question).encode())
        with self._lock:
            if (answer := self._cache.get(key)) is None:
                answer = self._ask(key, question)
                self._deaths.pop(key, None)
                self._cache.put(key, answer, len(pickle.dumps(answer)) + _ENTRY_BYTES)
                if answer.problem and not self._quiet:
                    output = min(question.outputs).name
                    log.warning(
                        "Column lineage of %.200r could not be fully read from its SQL: %s", output, answer.problem
                    )
            return answer

    def close(self) -> None:
        with self._lock:
            self._worker.stop()

    def _ask(self, key: str, question: Question) -> Answer:
        if self._deaths[key] >= _MOST_DEATHS:
            return unread(question, f"the SQL worker ended {_MOST_DEATHS} times without an answer")
        try:
            if not self._worker.running:
                self._worker.start(self._cpu_seconds)
        except (OSError, RuntimeError) as error:
            raise Unavailable(f"the process that parses SQL cannot start ({error}); see --no-infer-sql") from error
        try:
            answer: Answer = self._worker.call("answer", question, timeout=self._wall_seconds)
        except (WorkerEnded, RuntimeError) as error:
            if _OUT_OF_TIME and isinstance(error, WorkerEnded) and error.status == _OUT_OF_TIME:
                return unread(question, f"it takes more than {self._cpu_seconds:g} s of processor time")
            self._deaths[key] += 1
            if self._deaths[key] % 2:  # At once the first time, and then after the projector's pause.
                return self._ask(key, question)
            raise Unavailable("the process that parses SQL has ended, and will be started again") from error
        return answer
