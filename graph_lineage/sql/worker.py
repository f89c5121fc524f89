"""The worker process that parses SQL, within limits on its memory and processor time."""

import logging
import signal
import sys
from contextlib import suppress

from graph_lineage.sql import limits
from graph_lineage.sql.script import analyse
from graph_lineage.sql.wire import Answer, Question, unread
from graph_lineage.workers.main_loop import serve


class _Worker:
    def __init__(self, cpu_seconds: float) -> None:
        self._cpu_seconds = cpu_seconds
        logging.getLogger("sqlglot").disabled = True
        sys.setrecursionlimit(limits.MAX_CALL_DEPTH)
        if sys.platform != "win32":
            import resource

            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_AS, (limits.MEMORY_BYTES, limits.MEMORY_BYTES))

    def answer(self, question: Question) -> Answer:
        _end_process_after(self._cpu_seconds)
        try:
            return analyse(question)
        except MemoryError:
            return unread(question, f"it takes more than {limits.MEMORY_BYTES >> 20} MB of memory")
        finally:
            _end_process_after(0)


def _end_process_after(cpu_seconds: float) -> None:
    """0 is never. Processor time, not the wall clock, so that a busy machine gives the same graph as an idle one."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)


if __name__ == "__main__":
    serve(_Worker, pause_gc=False)  # Garbage would count against the limit on memory.
