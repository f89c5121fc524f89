"""The worker's side. It answers on standard output, and ends as soon as the server's end of the pipe closes."""

import logging
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

from graph_lineage.model.errors import LineageError
from graph_lineage.util.runtime import collect_between_calls
from graph_lineage.workers.process import Failed

_IDLE_SECONDS = 1.0


class _Replies(logging.Handler):
    """Carries log records too, so that the server writes them in its own format."""

    def __init__(self) -> None:
        super().__init__()
        self._pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        self._sending = threading.Lock()
        # Whatever a library prints must not be taken for a reply.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def send(self, message: object) -> None:
        with self._sending:
            try:
                pickle.dump(message, self._pipe)
                self._pipe.flush()
            except BrokenPipeError:
                os._exit(0)

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            record.exc_text = logging.Formatter().formatException(record.exc_info)
        record.msg, record.args, record.exc_info = record.getMessage(), None, None
        self.send(record)


def serve(make: Callable[..., object], *, pause_gc: bool = True, when_idle: Callable[..., None] | None = None) -> None:
    """Makes an object from the arguments of `WorkerProcess.start`, then calls its methods until the process ends.

    `when_idle` is a method to call after each second without a call. It gets a function that says if none waits yet.
    """
    # A service manager signals every process at once, and the server still has work to finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    replies = _Replies()
    logging.basicConfig(handlers=[replies])
    logging.captureWarnings(True)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    log_level, arguments = requests.get()
    logging.getLogger("graph_lineage").setLevel(log_level)
    served = _outcome(make, arguments)
    replies.send(served if isinstance(served, Failed) else None)
    collect = collect_between_calls() if pause_gc else lambda: None
    while True:
        try:
            method, arguments = requests.get(timeout=_IDLE_SECONDS if when_idle else None)
        except queue.Empty:
            assert when_idle
            _outcome(when_idle, (served, requests.empty))  # Whatever fails here, the next call meets and reports.
        else:
            replies.send(_outcome(getattr(served, method), arguments))
        collect()


def _outcome(function: Callable[..., object], arguments: tuple[object, ...]) -> object:
    try:
        return function(*arguments)
    except LineageError as error:
        return Failed(error.code, str(error))
    except Exception:
        return Failed(None, traceback.format_exc())


def _listen(requests: queue.SimpleQueue[Any]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
