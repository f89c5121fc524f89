"""Opens a journal: the one at a PostgreSQL URI if there is one, or else the one in a data folder."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from graph_lineage.journal.shared import SharedJournal
from graph_lineage.journal.sqlite import FILE_NAME, SqliteJournal
from graph_lineage.journal.store import Journal
from graph_lineage.model.errors import LineageError


def open_journal(folder: Path, uri: str | None = None, *, new_id: str | None = None) -> Journal:
    """Makes one if there is none."""
    return open_shared(uri) if uri else SqliteJournal(folder / FILE_NAME, new_id)


def open_existing(folder: Path, uri: str | None = None) -> Journal:
    """Leaves its format as it is, so that the release which wrote it can still open it after a `backup`."""
    if uri:
        return open_shared(uri, create=False)
    if not (folder / FILE_NAME).is_file():
        raise LineageError(f"there is no journal in {folder}; name the server's data folder with --data-dir")
    return SqliteJournal(folder / FILE_NAME, migrate=False)


def open_shared(uri: str, *, create: bool = True, serving: bool = False) -> SharedJournal:
    """One that is `serving` has short deadlines, and opens while PostgreSQL is away."""
    try:
        from graph_lineage.journal.postgres.store import PostgresJournal
    except ImportError:
        raise LineageError(
            "--journal needs the `postgres` extra: `uv sync --extra postgres`, or `pip install '.[postgres]'`"
        ) from None
    return PostgresJournal(uri, create=create, serving=serving)


def open_watched(uri: str) -> SharedJournal:
    """For a server."""
    with ExitStack() as opened:
        journal = opened.enter_context(closing(open_shared(uri, serving=True)))
        journal.watch()
        opened.pop_all()
    return journal


def is_journal_file(path: Path, folder: Path) -> bool:
    return path.resolve() == (folder / FILE_NAME).resolve()


def holds_journal(folder: Path) -> bool:
    return (folder / FILE_NAME).exists()


def adopt_file(draft_folder: Path, folder: Path, publish: Callable[[Path, Path], None]) -> None:
    """Moves a closed journal into a folder that has none."""
    for leftover in folder.glob(f"{FILE_NAME}-*"):  # SQLite would apply another journal's log to this one
        leftover.unlink()
    publish(draft_folder / FILE_NAME, folder / FILE_NAME)
