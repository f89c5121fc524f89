"""The child behind a `ProjectionProcess`. It answers on standard output, and ends as soon as the server does."""

import logging
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import ExitStack
from typing import Any

from graph_lineage.ingest.projection import Projection
from graph_lineage.ingest.projection_process import Done, Failed
from graph_lineage.journal.store import Journal
from graph_lineage.model.errors import LineageError
from graph_lineage.runtime import tune_for_batches
from graph_lineage.service import open_engine, open_projection
from graph_lineage.settings import Settings

_Request = tuple[str, tuple[Any, ...]]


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
                self._pipe.write(pickle.dumps(message))
                self._pipe.flush()
            except BrokenPipeError:
                os._exit(0)

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            record.exc_text = logging.Formatter().formatException(record.exc_info)
        record.msg, record.args, record.exc_info = record.getMessage(), None, None
        self.send(record)


def _listen(requests: queue.SimpleQueue[_Request]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _open(opened: ExitStack, settings: Settings, log_level: int) -> Projection:
    logging.getLogger("graph_lineage").setLevel(log_level)
    return opened.enter_context(open_projection(settings, Journal(settings.data_dir), open_engine(settings)))


def main() -> None:
    # A service manager signals every process at once, and the server still has a journal to drain.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    replies, opened = _Replies(), ExitStack()
    logging.basicConfig(handlers=[replies])
    logging.captureWarnings(True)
    requests: queue.SimpleQueue[_Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    collect = tune_for_batches()
    while True:
        method, arguments = requests.get()
        try:
            if method == "open":
                projection, result = _open(opened, *arguments), None
            else:
                result = getattr(projection, method)(*arguments)
            replies.send(Done(result, projection.position))
        except LineageError as error:
            replies.send(Failed(error.code, str(error)))
        except Exception:
            replies.send(Failed(None, traceback.format_exc()))
        collect()


if __name__ == "__main__":
    main()
