"""The projector of a server that shares its journal and its Neo4j. It writes while elected, and otherwise follows."""

import time
from collections.abc import Callable

from graph_lineage.graph import meta
from graph_lineage.graph.engine import Engine
from graph_lineage.ingest.metrics import Metrics
from graph_lineage.ingest.projection import Projection
from graph_lineage.ingest.projection_process import ProjectionProcess
from graph_lineage.ingest.projector import Projector
from graph_lineage.ingest.upgrade import Upgrade
from graph_lineage.journal.shared import Election, Report, SharedJournal
from graph_lineage.journal.store import Entry
from graph_lineage.model.errors import Unavailable

_FOLLOW_SECONDS = 0.1
_GRAPH_CHECK_SECONDS = 1.0
_GIVE_WAY_SECONDS = 15.0
"""With no batch written for this long, the fault may be this server's own."""
_NO_PROJECTOR_SECONDS = 10.0
_RETRY_WAIT_SECONDS = 60.0


class FleetProjector(Projector):
    def __init__(
        self,
        journal: SharedJournal,
        projection: Projection | ProjectionProcess,
        upgrade: Upgrade,
        metrics: Metrics,
        check_graph: Callable[[], None],
        *,
        engine: Engine,
        stands: bool,
        check_settings: Callable[[], None],
    ) -> None:
        """One that `stands` for election may become the projector."""
        super().__init__(journal, projection, upgrade, metrics, check_graph)
        self._shared, self._engine, self._stands = journal, engine, stands
        self._check_settings = check_settings
        self._election: Election | None = None
        self._term = 0
        """The one that it is writing in, or 0."""
        self._well_at = 0.0

    @property
    def leads(self) -> bool:
        return bool(self._election and self._election.term)

    @property
    def never_projected(self) -> int:
        return self._journal.last_position - max(self._journal.projected(), self.position)

    @property
    def problem(self) -> str | None:
        if self._term or self.trouble or not self._located:
            return super().problem
        view = self._shared.view
        if view.silence < _NO_PROJECTOR_SECONDS:
            return view.problem
        if self.position < self._journal.last_position:
            return "no server is projecting the journal: start one with --role project, or with no role"
        return None

    def start(self) -> None:
        if self._stands:
            # One that cannot reach the graph, or is refused by it, would only hold up the others.
            self._election = self._shared.stand_for_election(self._report_to_others, lambda: self._located)
        super().start()

    def stop(self) -> None:
        super().stop()
        if self._election:
            self._election.close()

    def retry(self, entry: Entry) -> None:
        """Whichever server is the projector does it."""
        if problem := self.problem:
            raise Unavailable(problem)
        self._shared.ask_for_retry(entry.position)
        deadline = time.monotonic() + _RETRY_WAIT_SECONDS
        while self._shared.awaits_retry(entry.position):
            if time.monotonic() > deadline or self._stopping.wait(_FOLLOW_SECONDS):
                raise Unavailable("the projector has not tried the event yet, and will when it can")

    def _report_to_others(self) -> Report:
        if self._term != (self._election.term if self._election else 0) or not self._term:
            # Its thread is still in a call from before the election, which may never return.
            return Report(None, self.trouble, failing=True)
        failing = time.monotonic() - self._well_at > _GIVE_WAY_SECONDS
        position = 0 if self._upgrading else self.position if self._located else None
        problem = self.problem if self._located else self.trouble or self._upgrading
        return Report(position, problem, failing)

    def _carries_on(self) -> bool:
        return super()._carries_on() and self._term == (self._election.term if self._election else 0)

    def _work(self) -> None:
        if (term := self._election.term if self._election else 0) != self._term:
            self._answered_at = self._well_at = time.monotonic()
            self._located, self._upgrading, self._term = False, None, term
            self._high_water.reach(self._journal.projected())
            if not term and isinstance(self._projection, ProjectionProcess):
                self._projection.close()
        if self._term:
            super()._work()
        else:
            self._follow()

    def _linger(self) -> None:
        """It cannot tell whether a query is waiting on another server."""

    def _advance(self) -> None:
        super()._advance()
        for position in self._shared.view.retries:
            if self._shared.awaits_retry(position):  # The view may be from before its retry.
                # Ended whatever happens, so that an event which kills the writer is not tried for ever.
                try:
                    if entry := self._journal.entry(position):
                        self._projection.retry(entry)
                finally:
                    self._shared.end_retry(position)

    def _log_progress(self, progress: str | None) -> None:
        self._well_at = time.monotonic()
        super()._log_progress(progress)

    def _announce(self, trouble: str | None) -> None:
        super()._announce(trouble)
        if self._election:
            self._election.announce()

    def _follow(self) -> None:
        """The projector says when a batch is whole. The graph is asked too, since it may have been emptied."""
        held, checked_at = 0, -_GRAPH_CHECK_SECONDS
        journal_id = ""
        while self._carries_on():
            self._arrived.clear()
            self._note_reconnection()
            reported = self._shared.view.position
            is_due = time.monotonic() - checked_at >= _GRAPH_CHECK_SECONDS
            if is_due:
                self._check_settings()
                journal_id, checked_at = self._journal.id, time.monotonic()
            if is_due or held < reported:
                held = meta.checkpoint_in(self._engine.read("read/checkpoint", {"journal": journal_id})).position
            self.position, self._located = min(held, reported), True
            self._announce(None)
            self._arrived.wait(_FOLLOW_SECONDS)
