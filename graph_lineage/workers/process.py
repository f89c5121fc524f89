"""The server's side of a worker process."""

import logging
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any, NamedTuple

from graph_lineage.model.errors import LineageError, Unavailable

_log = logging.getLogger(__name__)


class Failed(NamedTuple):
    code: str | None
    """None for a fault of ours, whose message is its traceback."""
    message: str


class WorkerEnded(Unavailable):
    def __init__(self, purpose: str, status: int | None) -> None:
        super().__init__(f"the process that {purpose} has ended, and will be started again")
        self.status = status


class WorkerProcess:
    """For one thread at a time, though any may stop it."""

    def __init__(self, module: str, purpose: str, **environment: str) -> None:
        """`module` runs `main_loop.serve`. `purpose` completes "the process that ..." in messages."""
        self._module, self._purpose, self._environment = module, purpose, environment
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        process = self._process
        return process is not None and process.poll() is None

    @property
    def pid(self) -> int:
        """0 while there is none."""
        process = self._process
        return process.pid if process else 0

    def start(self, *arguments: object) -> None:
        """The arguments go through a pipe, where a password does not show."""
        self.stop()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", self._module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), **self._environment},
            start_new_session=True,  # Ctrl-C is for the server, which may still be draining its journal.
        )
        try:
            self._exchange((logging.getLogger("graph_lineage").getEffectiveLevel(), arguments))
        except BaseException:
            self.stop()
            raise

    def call(self, method: str, *arguments: object, timeout: float | None = None) -> Any:
        """A worker that has not answered in `timeout` seconds is killed, which raises WorkerEnded."""
        if timeout is None or self._process is None:
            return self._exchange((method, arguments))
        watchdog = threading.Timer(min(timeout, threading.TIMEOUT_MAX), self._process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            return self._exchange((method, arguments))
        finally:
            watchdog.cancel()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            status = process.poll()
            with suppress(OSError), process:
                process.kill()
            process.wait()
            if status is not None:
                _log.warning("the process that %s has ended", self._purpose, extra={"status": status})

    def _exchange(self, request: object) -> Any:
        process = self._process
        try:
            if not (process and process.stdin and process.stdout):
                raise EOFError
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            while isinstance(reply := pickle.load(process.stdout), logging.LogRecord):
                logging.getLogger(reply.name).handle(reply)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            if process:  # Its pipes close a moment before its status can be read.
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
            self.stop()
            raise WorkerEnded(self._purpose, process.returncode if process else None) from error
        if not isinstance(reply, Failed):
            return reply
        if reply.code is None:
            raise RuntimeError(reply.message)
        refusal = (Unavailable if reply.code == Unavailable.code else LineageError)(reply.message)
        refusal.code = reply.code
        raise refusal
