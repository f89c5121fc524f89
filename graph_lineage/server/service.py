"""One running server's parts, put together: the journal, the graph, and the projector between them."""

import logging
import math
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from typing import Any, Self

from graph_lineage.alerts.alerting import Alerting
from graph_lineage.alerts.search import Sources
from graph_lineage.graph import agreement, meta, migrations
from graph_lineage.graph.engine import SILENT_SECONDS
from graph_lineage.graph.reader import CACHE_BYTES, Reader, ReadSession
from graph_lineage.ingest.admission import Admission, CountingIntake
from graph_lineage.ingest.clock import check_clock
from graph_lineage.ingest.fleet import FleetProjector
from graph_lineage.ingest.handover import hand_over
from graph_lineage.ingest.metrics import Metrics
from graph_lineage.ingest.projection import Projection
from graph_lineage.ingest.projection_process import ProjectionProcess
from graph_lineage.ingest.projector import Projector
from graph_lineage.ingest.upgrade import Upgrade
from graph_lineage.ingest.validation_cache import ValidationCache
from graph_lineage.journal.committer import Committer
from graph_lineage.journal.opening import open_journal, open_watched
from graph_lineage.journal.shared import SharedJournal
from graph_lineage.journal.store import Journal, NewEvent
from graph_lineage.model.errors import BadInput, Unavailable
from graph_lineage.model.time import parse_instant
from graph_lineage.server.checking import Checker
from graph_lineage.server.opening import (
    DEMO_JOURNAL,
    lock_data_folder,
    naming_of,
    open_engine,
    open_projection,
    open_translator,
)
from graph_lineage.settings import Role, Settings
from graph_lineage.util import clock
from graph_lineage.workers.on_demand import IDLE_SECONDS, OnDemand
from graph_lineage.workers.process import WorkerProcess

_log = logging.getLogger(__name__)

STOPPING = "the server is stopping"
_SUMMARIES_KEPT_SECONDS = 4 * 24 * 3600
"""They can take minutes to work out, so they outlast a long weekend."""
_ALERT_WAIT_SECONDS = 300
_LIGHT_CACHE_BYTES = 60_000_000


class Service:
    """A context manager. With `wipe`, the graph is emptied first, and so filled again from the journal.

    With `multiprocess`, worker processes write to Neo4j and answer large queries. The embedded engine allows only one.
    """

    def __init__(
        self, settings: Settings, *, wipe: bool = False, multiprocess: bool = False, journal: Journal | None = None
    ) -> None:
        """A `journal` that is given stays the caller's to close."""
        self.settings = settings
        self._given_journal = journal
        self.has_graph = settings.role is not Role.INGEST
        """Without one, it has no `engine`, `reader`, `projector` or `alerting`."""
        self._wipe = wipe
        self._multiprocess = multiprocess and bool(settings.neo4j)
        # They keep large queries from holding up the webhook, which a server with a role does not have beside them.
        self._has_query_workers = self._multiprocess and settings.role is Role.ALL
        self._set_aside_events = 0
        self.naming = naming_of(settings)
        self.metrics = Metrics()
        self.intake = CountingIntake(settings.max_event_bytes, settings.max_json_depth, self.metrics)
        self.validation_cache = ValidationCache(self.intake)
        self.draining = False
        self.query_workers: list[OnDemand] = []
        """The processes for large queries."""
        self.summary_worker: OnDemand | None = None
        """The one for those that need a materialized view."""

    def __enter__(self) -> Self:
        settings = self.settings
        with ExitStack() as opened:
            if _needs_data_folder(settings):
                opened.enter_context(lock_data_folder(settings))
            self.journal = self._given_journal or opened.enter_context(
                closing(open_watched(settings.journal) if settings.journal else open_journal(settings.data_dir))
            )
            self.checker = opened.enter_context(closing(Checker(settings, self.naming)))
            if self.has_graph:
                self._open_graph(opened)
                self._open_alerting(opened)
            self._admission = Admission(
                opened.enter_context(closing(Committer(self.journal, self._notify))),
                self.metrics,
                self.journal,
                self._never_projected,
                max_backlog=settings.max_backlog,
                min_free_bytes=settings.min_free_bytes,
            )
            if self._has_query_workers:
                self._open_query_workers(opened)
            self._add_gauges()
            self._opened = opened.pop_all()
        return self

    def _open_query_workers(self, opened: ExitStack) -> None:
        def on_demand(name: str, module: str, purpose: str, idle_seconds: float) -> OnDemand:
            worker = WorkerProcess(f"graph_lineage.api.{module}", purpose)
            self.metrics.watch_worker(name, worker)
            return opened.enter_context(closing(OnDemand(worker, self.settings, idle_seconds=idle_seconds)))

        self.query_workers = [
            on_demand(name, "query_worker", "answers large queries", IDLE_SECONDS) for name in ("queries1", "queries2")
        ]
        self.summary_worker = on_demand("summaries", "summary_worker", "keeps summaries", _SUMMARIES_KEPT_SECONDS)

    def _open_graph(self, opened: ExitStack) -> None:
        settings, journal = self.settings, self.journal
        self.engine = opened.enter_context(closing(open_engine(settings, wipe=self._wipe)))
        self.reader = Reader(self.engine, _LIGHT_CACHE_BYTES if self._has_query_workers else CACHE_BYTES)
        self._prepare_graph()
        projection: Projection | ProjectionProcess
        if self._multiprocess:
            projection = opened.enter_context(closing(ProjectionProcess(settings, self.engine)))
            self.metrics.watch_worker("writer", projection.worker)
        else:
            projection = opened.enter_context(open_projection(settings, journal, self.engine))
        parts = (projection, Upgrade(journal, self.engine, lambda: open_translator(settings)), self.metrics)
        if isinstance(journal, SharedJournal) and settings.neo4j:
            stands = settings.role is not Role.QUERY
            self.projector: Projector = FleetProjector(
                journal,
                *parts,
                self._check_graph,
                engine=self.engine,
                stands=stands,
                check_settings=self._check_settings,
            )
        else:  # An embedded graph is this server's alone, so there is nobody to elect.
            self.projector = Projector(journal, *parts, self._check_graph)
        if isinstance(journal, SharedJournal):
            journal.on_change = self.projector.notify
        if self._wipe:
            self.projector.position = 0
        self.projector.start()
        opened.callback(self.projector.stop)

    def _open_alerting(self, opened: ExitStack) -> None:
        def catch_up() -> bool:
            return not self._graph_problem and self.catch_up(_ALERT_WAIT_SECONDS) and not self._graph_problem

        parts = (self.settings, self.journal, self.engine, self.reader, self.naming)
        self.alerting = Alerting(Sources(*parts, lambda: self.is_projecting, catch_up), self.metrics)
        if not self._wipe:  # `rebuild` is no server, and has no list of hosts.
            self.alerting.start()
            opened.callback(self.alerting.stop)

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def thread_pool(self, threads: int, name: str) -> ThreadPoolExecutor:
        """Shut down with the service. Reads of Neo4j are not waited for: they end when the engine closes."""
        pool = ThreadPoolExecutor(threads, name)
        self._opened.callback(pool.shutdown, wait=self.has_graph and not self.engine.remote, cancel_futures=True)
        return pool

    def _prepare_graph(self) -> None:
        if self._wipe:
            migrations.wipe(self.engine, agreement.founded(self.journal.id, self.settings.reading_flags))
            return
        # The webhook must open while the graph is away or outdated. The projector says so, and prepares it later.
        with suppress(Unavailable):
            meta.prepare(self.engine)
            self.reader.session()  # Queries share no cache until the graph has been seen unchanged for a moment.

    def _check_graph(self) -> None:
        shared = self.settings.neo4j and self.journal.id != DEMO_JOURNAL
        if shared and self.engine.read("read/checkpoint", {"journal": DEMO_JOURNAL}):
            raise Unavailable("this Neo4j holds the demo: stop the demo's server, or empty it with `rebuild`")
        self._check_settings(writes=True)
        hand_over(self.journal, self.engine)

    def _check_settings(self, *, writes: bool = False) -> None:
        shared = isinstance(self.journal, SharedJournal)
        agreement.require(self.engine, self.journal.id, self.settings.reading_flags, shared=shared, writes=writes)

    def _notify(self) -> None:
        if self.has_graph:
            self.projector.notify()

    def _never_projected(self) -> int:
        if self.has_graph:
            return self.projector.never_projected
        return self.journal.last_position - self.journal.projected()

    def _add_gauges(self) -> None:
        watch = self.metrics.watch
        watch("backlog_events", "Events on disk but not in the graph.", lambda: self.pending_events)
        watch("backlog_age_seconds", "How long the oldest of them has waited.", self._backlog_age)
        watch("set_aside_events", "Events that could not be projected.", lambda: self.set_aside_events)
        watch("accepting", "1 while events are accepted.", lambda: not self.ingest_problem)
        watch("graph_ready", "1 while the graph answers and is not being refilled.", lambda: not self.query_problem)
        watch("disk_free_bytes", "Free space on the journal's disk.", self._admission.free_bytes)
        watch("projecting", "1 while this server is the one that projects.", lambda: self.is_projecting)

    def _backlog_age(self) -> float:
        try:
            received = self.journal.first_received_after(self._position)
        except Unavailable:
            return math.nan
        return max(0.0, time.time() - received / 1e6) if received else 0.0

    def accept(self, events: Sequence[NewEvent]) -> Future[None]:
        """The future resolves once the events, which `intake` has checked, are on disk."""
        return self._admission.accept(events)

    def ingest(self, documents: Iterable[Any], sender: str = "") -> None:
        """Check and store the server's own events, and return once they are on disk."""
        events = []
        for document in documents:
            events.append(self.intake.check(document)._replace(sender=sender))
            # An annotation is dated after the one before it. If it were set aside, it would seem to have succeeded.
            try:
                check_clock(parse_instant(document["eventTime"]), clock.now(), self.settings.max_clock_skew)
            except BadInput as error:
                raise BadInput(f"this change must follow an earlier one, so {error}") from None
        self.accept(events).result()

    def catch_up(self, seconds: float | None) -> bool:
        """Whether the graph came to hold every event acknowledged so far, by any server that shares the journal."""
        began = time.monotonic()
        try:
            end = self.journal.find_end().result(None if seconds is None else max(seconds, 0.5))
        except (Unavailable, TimeoutError):
            return False
        return self.projector.wait_for(end, seconds and max(0, began + seconds - time.monotonic()))

    def session(self, *, no_timeout: bool = False, light: bool = False) -> ReadSession:
        """For one query, once it can see the events acknowledged before it, or has waited long enough."""
        fresh = self.catch_up(self.settings.read_wait)
        return self.session_now(None if no_timeout else self.settings.query_timeout, stale=not fresh, light=light)

    def session_now(self, timeout: float | None, *, stale: bool, light: bool = False) -> ReadSession:
        kept_elsewhere = light and self.summary_worker and self.summary_worker.running
        try:
            session = self.reader.session(timeout, light=light, views=not kept_elsewhere)
        except meta.OlderFormat as error:
            raise Unavailable(self.projector.problem or str(error)) from None
        session.stale = stale
        return session

    @property
    def is_projecting(self) -> bool:
        return self.has_graph and (not isinstance(self.projector, FleetProjector) or self.projector.leads)

    @property
    def _position(self) -> int:
        return self.projector.position if self.has_graph else self.journal.projected()

    @property
    def pending_events(self) -> int:
        try:
            return self.journal.count_after(self._position)
        except Unavailable:
            return max(0, self.journal.last_position - self._position)

    @property
    def set_aside_events(self) -> int:
        """As last counted, while the journal is away."""
        with suppress(Unavailable):
            self._set_aside_events = self.journal.count_set_aside()
        return self._set_aside_events

    @property
    def ingest_problem(self) -> str | None:
        return self._refusal(Role.INGEST) or self._admission.problem

    @property
    def query_problem(self) -> str | None:
        return self._refusal(Role.QUERY) or self._graph_problem

    @property
    def problem(self) -> str | None:
        """With its own part of the work."""
        role = self.settings.role
        if self.draining or role is Role.PROJECT:
            return self._refusal(role) or self._graph_problem
        problems = {Role.INGEST: self.ingest_problem, Role.QUERY: self.query_problem}
        return "; ".join(dict.fromkeys(it for part, it in problems.items() if it and role in (part, Role.ALL))) or None

    @property
    def _graph_problem(self) -> str | None:
        if not self.projector.trouble and self.engine.silence() > SILENT_SECONDS:
            return f"Neo4j has not answered for over {SILENT_SECONDS:g} s"
        return self.journal.problem or self.projector.problem

    def _refusal(self, part: Role) -> str | None:
        if self.draining:
            return STOPPING
        return None if self.settings.role in (part, Role.ALL) else f"this server has --role {self.settings.role}"


def _needs_data_folder(settings: Settings) -> bool:
    return not settings.journal or not (settings.neo4j or settings.role is Role.INGEST)
