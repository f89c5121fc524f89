"""Whether the journal takes events now, and if not, why."""

import logging
import math
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from graph_lineage.ingest.intake import Intake
from graph_lineage.ingest.metrics import Metrics
from graph_lineage.journal.committer import Committer
from graph_lineage.journal.store import Journal, NewEvent
from graph_lineage.model.errors import Unavailable
from graph_lineage.openlineage.decoding import size_text

_log = logging.getLogger(__name__)

_DISK_CHECK_SECONDS = 0.25
_FAILURE_REMEMBERED_SECONDS = 10.0
"""A load balancer that believed a failed write for ever would never send the event that disproves it."""


@dataclass(frozen=True)
class CountingIntake(Intake):
    """A batch is answered with 200 however many of its events are bad, so those are counted here."""

    metrics: Metrics

    def check_batch(self, body: bytes, charset: str, *, trusted: bool = False) -> tuple[list[NewEvent], dict[int, str]]:
        accepted, refused = super().check_batch(body, charset, trusted=trusted)
        self.metrics.refused(400, len(refused))
        return accepted, refused


class Admission:
    def __init__(
        self,
        committer: Committer,
        metrics: Metrics,
        journal: Journal,
        backlog: Callable[[], int],
        *,
        max_backlog: int,
        min_free_bytes: int,
    ) -> None:
        self._committer, self._metrics, self._journal, self._backlog = committer, metrics, journal, backlog
        self._max_backlog, self._min_free_bytes = max_backlog, min_free_bytes
        self._free_bytes, self._measured_at = 0, -_DISK_CHECK_SECONDS
        self._refusal: str | None = None
        self._failure: tuple[str, float] | None = None

    def accept(self, events: Sequence[NewEvent]) -> Future[None]:
        if limit := self._limit_reached():
            self._note(limit)
            raise Unavailable(limit)
        stored = self._committer.submit(events)
        stored.add_done_callback(partial(self._settle, len(events)))
        return stored

    @property
    def problem(self) -> str | None:
        failure = self._failure
        recent = failure[0] if failure and time.monotonic() - failure[1] < _FAILURE_REMEMBERED_SECONDS else None
        return self._limit_reached() or recent

    def free_bytes(self) -> float:
        """Not a number for a journal on another machine."""
        if not self._journal.folder:
            return math.nan
        if (now := time.monotonic()) - self._measured_at >= _DISK_CHECK_SECONDS:
            try:
                self._free_bytes = shutil.disk_usage(self._journal.folder).free
            except OSError:  # the folder is gone, and so is whatever is written to its open files
                self._free_bytes = 0
            self._measured_at = now
        return self._free_bytes

    def _limit_reached(self) -> str | None:
        if problem := self._journal.problem:
            return problem
        if self._backlog() >= self._max_backlog:
            return f"the backlog has reached its limit of {self._max_backlog:,} events (--max-backlog)"
        if self.free_bytes() < self._min_free_bytes:
            return f"the journal's disk has less than {size_text(self._min_free_bytes)} free (--min-free-bytes)"
        return None

    def _settle(self, count: int, stored: Future[None]) -> None:
        if error := stored.exception():
            self._failure = (str(error), time.monotonic())
            self._note(str(error))
        else:
            self._metrics.accepted.inc(count)
            self._failure = None
            self._note(None)

    def _note(self, refusal: str | None) -> None:
        if refusal != self._refusal:
            self._refusal = refusal
            if refusal:
                _log.error("events are refused: %s", refusal)
            else:
                _log.info("events are accepted again")
