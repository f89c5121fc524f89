"""The demo's server, which never shares a journal or a graph with real data."""

import dataclasses
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from graph_lineage.demo import demo_events
from graph_lineage.graph import meta, migrations
from graph_lineage.graph.engine import Engine
from graph_lineage.journal.opening import open_journal
from graph_lineage.model.errors import LineageError
from graph_lineage.server.opening import DEMO_JOURNAL, open_engine
from graph_lineage.server.service import Service
from graph_lineage.settings import Settings


@contextmanager
def demo_service(settings: Settings) -> Iterator[Service]:
    with tempfile.TemporaryDirectory(prefix="graph-lineage-demo-") as folder:
        settings = dataclasses.replace(settings, data_dir=Path(folder))
        open_journal(settings.data_dir, new_id=DEMO_JOURNAL).close()
        with _borrowed_neo4j(settings), Service(settings) as service:
            service.ingest(demo_events(datetime.now(UTC)))
            service.catch_up(None)
            yield service


@contextmanager
def _borrowed_neo4j(settings: Settings) -> Iterator[None]:
    """Empty before the demo, and after it."""
    if not settings.neo4j:
        yield
        return
    with closing(open_engine(settings)) as engine:
        _remove_demo(engine)
        try:
            yield
        finally:
            with suppress(LineageError):
                _remove_demo(engine)


def _remove_demo(engine: Engine) -> None:
    journals = migrations.checkpoints(engine).keys()
    if journals - {DEMO_JOURNAL}:
        raise LineageError(
            "this Neo4j already holds lineage, and the demo is kept apart from real data: leave out --neo4j"
        )
    if journals or meta.outdated(engine):
        migrations.wipe(engine)
