"""A backup is one SQLite file: a journal, with the keys in one more table."""

import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from graph_lineage.journal.maintenance import Copied, copy_journal
from graph_lineage.journal.sqlite import SqliteJournal
from graph_lineage.journal.store import Journal
from graph_lineage.model.errors import BadInput, LineageError, NewerFormat


def write_backup(journal: Journal, files: Mapping[str, bytes], path: Path) -> Copied:
    with closing(SqliteJournal(path)) as copy:
        copied = copy_journal(journal, copy)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = DELETE")
        with database:
            database.execute("CREATE TABLE backed_up_files (name TEXT PRIMARY KEY, content BLOB NOT NULL)")
            database.executemany("INSERT INTO backed_up_files VALUES (?, ?)", files.items())
    return copied


@contextmanager
def open_backup(path: Path, scratch: Path) -> Iterator[tuple[Journal, dict[str, bytes]]]:
    """Its journal and its other files. It is read from a copy in `scratch`, since opening a journal writes to it."""
    copy = shutil.copyfile(path, scratch / "backup")
    try:
        with closing(sqlite3.connect(copy)) as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'backed_up_files'").fetchone():
                raise BadInput("`graph-lineage backup` did not write it")
            files = dict(database.execute("SELECT name, content FROM backed_up_files"))
        journal = SqliteJournal(copy)
    except NewerFormat as error:
        raise LineageError(str(error).replace(f"the journal {copy}", f"the backup {path}")) from None
    except (sqlite3.DatabaseError, LineageError) as error:
        raise BadInput(f"{path} is not an intact backup: {error.__cause__ or error}") from error
    with closing(journal):
        yield journal, files
