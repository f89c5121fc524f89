"""Opens the parts that the settings describe, for a server, its workers and the maintenance commands."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

import filelock

from graph_lineage.graph.embedded import open_embedded
from graph_lineage.graph.engine import Engine
from graph_lineage.graph.writer import Writer
from graph_lineage.ingest.intake import Intake
from graph_lineage.ingest.projection import Projection
from graph_lineage.journal.store import Journal
from graph_lineage.model.errors import LineageError
from graph_lineage.openlineage.naming import Naming
from graph_lineage.openlineage.translation import Translator
from graph_lineage.server.name_key import load_name_key
from graph_lineage.settings import Settings
from graph_lineage.sql.inference import SqlInference

DEMO_JOURNAL = "demo"
"""The id of the demo's journal, by which a graph that holds the demo is known."""


class FolderInUse(LineageError):
    code = "FOLDER_IN_USE"


def lock_data_folder(settings: Settings) -> AbstractContextManager[object]:
    folder = settings.data_dir
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return filelock.FileLock(folder / "lock", thread_local=False).acquire(blocking=False)
    except filelock.Timeout:
        raise FolderInUse(f"another graph-lineage is using the data folder {folder.resolve()}") from None
    except OSError as error:
        raise LineageError(f"the data folder {folder} cannot be used: {error.strerror}") from error


def naming_of(settings: Settings) -> Naming:
    return Naming(settings.namespace_map, lambda: load_name_key(settings))


@contextmanager
def open_translator(settings: Settings) -> Iterator[Translator]:
    with closing(SqlInference()) as inference:
        yield Translator(naming_of(settings), settings.role_prefix, inference.analyse if settings.infer_sql else None)


@contextmanager
def open_projection(settings: Settings, journal: Journal, engine: Engine) -> Iterator[Projection]:
    writer = Writer(engine, "")  # The projection asks the journal for its id, once that can be reached.
    intake = Intake(settings.max_event_bytes, settings.max_json_depth)
    with (
        open_translator(settings) as translator,
        closing(Projection(journal, translator, writer, intake, settings.max_clock_skew)) as projection,
    ):
        yield projection


def open_engine(settings: Settings, *, wipe: bool = False) -> Engine:
    # Each driver takes a noticeable time and memory to import, so only the one in use is.
    if settings.neo4j:
        from graph_lineage.graph.neo4j_engine import Neo4jEngine

        login = (settings.neo4j, settings.neo4j_user, settings.neo4j_password, settings.neo4j_database)
        # A projector that was deposed for freezing must not keep its successor waiting.
        lock_timeout = settings.lock_timeout or (5.0 if settings.journal else 30.0)
        return Neo4jEngine(*login, longest_silence=settings.query_timeout, lock_timeout=lock_timeout)
    return open_embedded(settings.data_dir, wipe=wipe)
