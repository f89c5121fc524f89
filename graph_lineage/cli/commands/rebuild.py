"""`graph-lineage rebuild`."""

import time
from collections.abc import Callable
from contextlib import closing

import click
from tqdm import tqdm

from graph_lineage.cli.settings_options import STORAGE, settings_options
from graph_lineage.cli.terminal import counted
from graph_lineage.graph import agreement, meta, migrations
from graph_lineage.ingest.handover import hand_over
from graph_lineage.journal.maintenance import intact_entries
from graph_lineage.journal.opening import open_existing
from graph_lineage.journal.store import Journal
from graph_lineage.model.errors import LineageError, Unavailable
from graph_lineage.server.service import DEMO_JOURNAL, FolderInUse, Service, open_engine
from graph_lineage.settings import Settings

_STALLED_SECONDS = 300


@click.command()
@settings_options(*STORAGE)
def command(settings: Settings) -> None:
    """Empty the graph of what this product wrote, and replay the journal into it.

    On Neo4j, servers may be running: each refills the graph from its own journal.
    """
    with closing(open_existing(settings.data_dir, settings.journal)) as journal:
        others = _other_journals(settings, journal)
        # A journal that cannot be replayed must not cost the graph too.
        total = sum(1 for _ in intact_entries(journal))
        with tqdm(total=total, unit=" events", disable=None) as progress:

            def pending(count: int) -> None:
                progress.update(max(0, total - count - progress.n))

            try:
                _replay(settings, pending)
            except FolderInUse as error:
                if not settings.neo4j:
                    raise LineageError(f"{error}: stop it first, or give --neo4j if its graph is there") from None
                _leave_it_to_the_server(settings, journal, pending)
        click.echo(f"Replayed {total:,} events; {journal.count_set_aside():,} were set aside.")
    if others:
        click.echo(f"The graph also held {counted(others, 'other journal')}: each is replayed by its own server.")


def _other_journals(settings: Settings, journal: Journal) -> int:
    if not settings.neo4j:
        return 0
    with closing(open_engine(settings)) as engine:
        hand_over(journal, engine)
        return len(migrations.checkpoints(engine).keys() - {journal.id, DEMO_JOURNAL})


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
