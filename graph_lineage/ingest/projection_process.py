"""A projection that runs in a child process, so that it never takes the interpreter from the webhook or a query."""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from graph_lineage.journal.store import Entry
from graph_lineage.model.errors import LineageError, Unavailable

_WORKER = "graph_lineage.projection_worker"


class Done(NamedTuple):
    result: Any
    position: int


class Failed(NamedTuple):
    code: str | None
    """None for a fault of ours, whose message is its traceback."""
    message: str


class ProjectionProcess:
    """Stands in for a `Projection`, for one thread. A child that has ended is replaced at the next call."""

    def __init__(self, settings: object, on_write: Callable[[], None]) -> None:
        self._settings, self._on_write = settings, on_write
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False
        self.position = 0

    def find_position(self) -> None:
        if self._child is None and not self._closed:
            self._start()
        self._call("find_position")

    def advance(self) -> int:
        count = None
        try:
            count = int(self._call("advance"))
            return count
        finally:
            if count != 0:
                self._on_write()

    def retry(self, entry: Entry) -> None:
        try:
            self._call("retry", entry)
        finally:
            self._on_write()

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _start(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", _WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # Ctrl-C is for the server, which may still be draining its journal.
        )
        self._call("open", self._settings, logging.getLogger("graph_lineage").getEffectiveLevel())

    def _call(self, method: str, *arguments: object) -> Any:
        try:
            reply = self._exchange((method, arguments))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            self._stop()
            raise Unavailable("the process that writes the graph has ended, and is being started again") from error
        if isinstance(reply, Done):
            self.position = reply.position
            return reply.result
        if method == "open":
            self._stop()
        if reply.code is None:
            raise RuntimeError(reply.message)
        raise (Unavailable if reply.code == Unavailable.code else LineageError)(reply.message)

    def _exchange(self, request: object) -> Done | Failed:
        child = self._child
        if not (child and child.stdin and child.stdout):
            raise EOFError
        pickle.dump(request, child.stdin)
        child.stdin.flush()
        while isinstance(reply := pickle.load(child.stdout), logging.LogRecord):
            logging.getLogger(reply.name).handle(reply)
        assert isinstance(reply, Done | Failed)
        return reply

    def _stop(self) -> None:
        # Nothing is lost: what it had not committed is still in the journal.
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:
                child.kill()
            child.wait()
