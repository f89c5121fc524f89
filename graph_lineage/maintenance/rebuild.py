"""Empties the graph and replays the journal into it."""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from graph_lineage.graph import agreement, meta, migrations
from graph_lineage.ingest.handover import hand_over
from graph_lineage.journal.opening import open_existing
from graph_lineage.journal.store import Journal
from graph_lineage.maintenance.losses import require_no_loss
from graph_lineage.model.errors import LineageError, Unavailable
from graph_lineage.server.opening import FolderInUse, lock_data_folder, open_engine
from graph_lineage.server.service import Service
from graph_lineage.settings import Settings

_STALLED_SECONDS = 300


def check_rebuild(settings: Settings, journal: Journal, folders: Sequence[Path], forced: Collection[str]) -> set[str]:
    """Refuses if lineage would be lost. Gives the ids of all the journals in the graph."""
    with ExitStack() as opened:
        others = [opened.enter_context(closing(open_existing(each))) for each in folders]
        if not settings.neo4j:
            try:
                opened.enter_context(lock_data_folder(settings))
            except FolderInUse as error:
                raise _in_use(error) from None
        engine = opened.enter_context(closing(open_engine(settings)))
        try:
            hand_over(journal, engine)
            return require_no_loss(engine, [*others, journal], forced)
        except RuntimeError as error:  # How the embedded engine fails on a file that opens, yet is damaged.
            if journal.id not in forced:
                raise LineageError(
                    f"nothing was deleted, as the graph cannot be read ({error}): to go ahead, add --force {journal.id}"
                ) from error
            return set()


def rebuild(settings: Settings, journal: Journal, pending: Callable[[int], object]) -> None:
    """`pending` is told how many events are left, from time to time."""
    try:
        _replay(settings, pending)
    except FolderInUse as error:
        if not settings.neo4j:
            raise _in_use(error) from None
        _leave_it_to_the_server(settings, journal, pending)


def _in_use(error: FolderInUse) -> LineageError:
    return LineageError(f"{error}: stop it first, or give --neo4j if its graph is there")


def _replay(settings: Settings, pending: Callable[[int], object]) -> None:
    with Service(settings, wipe=True) as service:
        while not service.catch_up(0.5):
            if service.projector.trouble:
                raise Unavailable(f"{service.projector.trouble}; the server finishes the replay when it starts")
            pending(service.pending_events)


def _leave_it_to_the_server(settings: Settings, journal: Journal, pending: Callable[[int], object]) -> None:
    with closing(open_engine(settings)) as engine:
        migrations.wipe(engine, agreement.founded(journal.id, settings.reading_flags))
        position, moved_at = 0, time.monotonic()
        while position < journal.last_position:
            if time.monotonic() - moved_at > _STALLED_SECONDS:
                raise Unavailable("the graph was emptied, but the running server is not refilling it: see its log")
            time.sleep(0.2)
            reached = meta.checkpoint_in(engine.read("read/checkpoint", {"journal": journal.id})).position
            if reached != position:
                position, moved_at = reached, time.monotonic()
                pending(journal.count_after(position))
