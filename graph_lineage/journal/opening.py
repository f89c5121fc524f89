"""Opens the journal that the settings name."""

from collections.abc import Callable
from pathlib import Path

from graph_lineage.journal.sqlite import FILE_NAME, SqliteJournal
from graph_lineage.journal.store import Journal
from graph_lineage.model.errors import LineageError


def open_journal(folder: Path, *, new_id: str | None = None) -> Journal:
    """Makes one if there is none."""
    return SqliteJournal(folder / FILE_NAME, new_id)


def open_existing(folder: Path) -> Journal:
    """Leaves its format as it is, so that the release which wrote it can still open it after a `backup`."""
    if not (folder / FILE_NAME).is_file():
        raise LineageError(f"there is no journal in {folder}; name the server's data folder with --data-dir")
    return SqliteJournal(folder / FILE_NAME, migrate=False)


def is_journal_file(path: Path, folder: Path) -> bool:
    return path.resolve() == (folder / FILE_NAME).resolve()


def holds_journal(folder: Path) -> bool:
    return (folder / FILE_NAME).exists()


def adopt_file(draft_folder: Path, folder: Path, publish: Callable[[Path, Path], None]) -> None:
    """Moves a closed journal into a folder that has none."""
    for leftover in folder.glob(f"{FILE_NAME}-*"):  # SQLite would apply another journal's log to this one
        leftover.unlink()
    publish(draft_folder / FILE_NAME, folder / FILE_NAME)
