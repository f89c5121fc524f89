"""The thread that keeps the graph up with the journal, and lets queries wait for it."""

import logging
import threading
import time
from collections.abc import Callable

from graph_lineage.ingest.high_water import HighWater
from graph_lineage.ingest.metrics import Metrics
from graph_lineage.ingest.projection import Projection
from graph_lineage.ingest.projection_process import ProjectionProcess
from graph_lineage.ingest.upgrade import Upgrade
from graph_lineage.journal.store import Entry, Journal
from graph_lineage.model.errors import LineageError, Unavailable

_log = logging.getLogger(__name__)

_IDLE_CHECK_SECONDS = 1.0
_BUSY_CHECK_SECONDS = 0.2
_RETRY_SECONDS = 0.5
_STOP_SECONDS = 30.0
_SILENT_SECONDS = 60
_LOG_PROGRESS_SECONDS = 5
_GATHER_SECONDS = 0.07
"""A large batch costs far less for each event, so batches begin this far apart unless a query is waiting."""
_GATHER_BUSY_SECONDS = 0.3
"""The same while events keep arriving: each batch rewrites the claims and fields of every dataset that it names."""
_LINGER_STEP_SECONDS = 0.01


class Projector:
    def __init__(
        self,
        journal: Journal,
        projection: Projection | ProjectionProcess,
        upgrade: Upgrade,
        metrics: Metrics,
        check_graph: Callable[[], None],
    ) -> None:
        """`check_graph` raises to keep events out of the graph."""
        self._journal, self._projection, self._metrics, self._check_graph = journal, projection, metrics, check_graph
        self._upgrade = upgrade
        self._upgrading: str | None = None
        """How far an upgrade or a retraction is, while answers are incomplete whatever the position."""
        self._replays: str | None = None
        self._logged_stage, self._log_again_at = "", 0.0
        self._arrived, self._wanted = threading.Event(), threading.Event()
        self._progress = threading.Condition()
        self._stopping = threading.Event()
        self._turn = threading.Lock()
        self._located = self._away = False
        self._wanted_position = self._reconnections = 0
        self._answered_at = time.monotonic()
        self._high_water = HighWater(journal)
        self.position = self._high_water.position
        """Every event up to here is in the graph, or was set aside, as far as was last known."""
        self.trouble: str | None = None
        """Why the graph cannot be written, while it cannot."""
        self._thread = threading.Thread(target=self._run, name="projector", daemon=True)

    @property
    def never_projected(self) -> int:
        """The backlog without what a refill repeats, so that a refill does not close the webhook."""
        return self._journal.last_position - self._high_water.position

    @property
    def problem(self) -> str | None:
        """Why queries cannot be trusted to answer in full, if they cannot."""
        if self.trouble or not self._located:
            return self.trouble or self._upgrading or "the graph has not answered yet"
        if time.monotonic() - self._answered_at > _SILENT_SECONDS:
            return f"the graph has taken no write or check for over {_SILENT_SECONDS} s"
        if self.position < (end := self._high_water.position):
            return f"the graph is being refilled from the journal ({100 * self.position // end}%)"
        return self._upgrading

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Finish the batch under way, if that is quick or a must. The rest stays in the journal for the next start."""
        for signal in (self._stopping, self._arrived, self._wanted):
            signal.set()
        if self._thread.is_alive():
            self._thread.join(1 if isinstance(self._projection, ProjectionProcess) else _STOP_SECONDS)
        self._high_water.save()

    def notify(self) -> None:
        self._arrived.set()

    def wait_for(self, position: int, seconds: float | None) -> bool:
        """Whether the graph held the journal up to `position` in time. Gives up at once if the graph is down."""
        if self._holds(position):
            return True
        with self._progress:
            self._wanted_position = max(self._wanted_position, position)
            self._wanted.set()
            self._progress.wait_for(lambda: self.trouble or self._holds(position), seconds)
        return self._holds(position)

    def _holds(self, position: int) -> bool:
        is_current = self._reconnections == self._journal.reconnections and self._located
        return is_current and self.position >= position and not self._upgrading

    def _note_reconnection(self) -> None:
        """A journal that was restored meanwhile gives its positions out again, to events that the graph lacks."""
        if (count := self._journal.reconnections) != self._reconnections:
            self._located, self._reconnections = False, count

    def retry(self, entry: Entry) -> None:
        with self._turn:
            if problem := self.problem:
                raise Unavailable(problem)
            self._projection.retry(entry)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._work()
            except Exception as error:
                if not self._stopping.is_set():
                    self._report(error)
                self._stopping.wait(_RETRY_SECONDS)

    def _carries_on(self) -> bool:
        return not self._stopping.is_set()

    def _work(self) -> None:
        checked_at, caught_up = 0.0, False
        self._run_upgrade()
        while self._carries_on():
            self._arrived.clear()
            self._wanted.clear()
            began, before = time.monotonic(), self.position
            with self._turn:
                self._note_reconnection()
                self._replays = self._upgrade.awaited_replays()
                self._note_incomplete()
                idle = self.position >= self._journal.last_position
                is_due = idle and time.monotonic() - checked_at >= _IDLE_CHECK_SECONDS
                # A write notices a rebuild by its lost checkpoint, but the first has none to lose.
                if not self._located or is_due or not (idle or self.position):
                    self._locate()
                    checked_at = time.monotonic()
                if caught_up and self._wanted_position <= self.position < self._journal.last_position:
                    self._linger()
                self._advance()
            self._answered_at = time.monotonic()
            self._announce(None)
            self._log_progress(self.problem)
            if caught_up := self.position >= self._journal.last_position:
                self._arrived.wait(_BUSY_CHECK_SECONDS if self._projection.problem else _IDLE_CHECK_SECONDS)
            if not before < self.position < self._wanted_position:
                self._wanted.wait(began + (_GATHER_SECONDS if caught_up else _GATHER_BUSY_SECONDS) - time.monotonic())

    def _linger(self) -> None:
        """Translate a burst of events as it arrives, so that it makes one batch. A query ends the wait at once.

        A batch of one event costs as many statements as a large one, and a run that spans two is written twice.
        It pays on the benchmark's row for new lineage.
        """
        latest, prepared = time.monotonic() + _GATHER_BUSY_SECONDS, self.position
        due = latest
        while time.monotonic() < due and not self._wanted.wait(_LINGER_STEP_SECONDS):
            if prepared != self._journal.last_position:
                prepared = self._journal.last_position
                if not self._projection.prepare():
                    return
                due = min(latest, time.monotonic() + _GATHER_SECONDS)

    def _run_upgrade(self) -> None:
        was_away, self._away = self._away, True
        self._check_graph()
        for progress in self._upgrade.steps():
            if not self._carries_on():
                return
            self._upgrading, self.trouble, self.position = progress, None, 0
            # The replay counts as a refill even in a folder that has lost its note of how far it had come.
            self._high_water.reach(self._journal.last_position)
            self._log_progress(progress)
        self._away, self._answered_at = was_away, time.monotonic()

    def _log_progress(self, progress: str | None) -> None:
        """Each new stage at once, and its count, which follows in brackets, now and then."""
        stage, _, count = (progress or "").partition(" (")
        if stage != self._logged_stage or (count and time.monotonic() > self._log_again_at):
            _log.info("%s", progress or "the graph is complete")
            self._logged_stage, self._log_again_at = stage, time.monotonic() + _LOG_PROGRESS_SECONDS

    def _locate(self) -> None:
        was_away, self._away = self._away, True
        self._projection.find_position()
        self._check_graph()
        self._away = False
        found = self._projection.position
        if found < self.position:
            _log.warning("the graph lacks events that it once held, and is being refilled", extra={"position": found})
        if (found < self.position or not self._located) and self._carries_on():
            # Whatever comes after is about to be tried afresh.
            self._journal.clear_set_aside(found)
        self._take_position()
        self._located = True
        # A cold Neo4j's first write can take long. But if it was a write that failed, only a write disproves it.
        if was_away:
            self._answered_at = time.monotonic()
            self._announce(None)

    def _advance(self) -> None:
        began = time.perf_counter()
        if count := self._projection.advance():
            self._metrics.projected(count, time.perf_counter() - began)
        self._take_position()
        self._high_water.reach(self.position)

    def _take_position(self) -> None:
        """In this order, no query in between takes an incomplete graph for a complete one."""
        self.position = min(self.position, self._projection.position)
        self._note_incomplete()
        self.position = self._projection.position

    def _note_incomplete(self) -> None:
        self._upgrading = self._replays or self._projection.problem

    def _report(self, error: Exception) -> None:
        expected = isinstance(error, LineageError)
        trouble = str(error) if expected else "the graph cannot be written; the server's log says why"
        if trouble != self.trouble:
            _log.warning("events wait in the journal: %s", trouble, exc_info=None if expected else error)
        self._located = False
        self._announce(trouble)

    def _announce(self, trouble: str | None) -> None:
        if self.trouble and not trouble:
            _log.info("the graph is back, and catching up")
        with self._progress:
            self.trouble = trouble
            self._progress.notify_all()
