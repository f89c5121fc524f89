"""A backup is one SQLite file: the journal, with the data folder's other files in a table. The graph is not in it."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import zstandard

from graph_lineage.graph.ladybug_engine import delete_files
from graph_lineage.journal.maintenance import copy_journal
from graph_lineage.journal.store import FILE_NAME, Journal, open_existing
from graph_lineage.maintenance.drafts import publish, staging
from graph_lineage.model.errors import BadInput, LineageError, NewerFormat
from graph_lineage.server.service import lock_data_folder
from graph_lineage.settings import Settings


def back_up(data_dir: Path, target: Path, companions: Sequence[str]) -> int:
    """Says how many events the backup holds. The target appears whole, or not at all."""
    if target.exists():
        raise BadInput(f"{target} exists already: name a new file")
    with closing(open_existing(data_dir)) as journal, staging(target) as draft:
        copy_journal(journal, draft)
        with closing(sqlite3.connect(draft)) as copy, copy:
            copy.execute("CREATE TABLE backed_up_files (name TEXT PRIMARY KEY, content BLOB NOT NULL)")
            files = [(name, (data_dir / name).read_bytes()) for name in companions if (data_dir / name).exists()]
            copy.executemany("INSERT INTO backed_up_files VALUES (?, ?)", files)
            [(events,)] = copy.execute("SELECT count(*) FROM events")
        publish(draft, target)
    return int(events)


def restore(source: Path, data_dir: Path, companions: Sequence[str]) -> int:
    """Checks every event against its digest first. Says how many there are."""
    target = data_dir / FILE_NAME
    with lock_data_folder(Settings(data_dir=data_dir)):
        if target.exists():
            raise BadInput(f"{data_dir} holds a journal already: move that folder away, or name another --data-dir")
        with staging(target) as draft:
            shutil.copyfile(source, draft)
            try:
                files, events = _unpack(draft), _count_intact(draft.parent)
            except NewerFormat:
                raise
            except (sqlite3.DatabaseError, zstandard.ZstdError, LineageError, TypeError) as error:
                raise BadInput(f"{source} is not an intact backup: {error}") from error
            # Keys that were made or revoked here since are newer than the backup's.
            for name in companions:
                if name in files and not (data_dir / name).exists():
                    (draft.parent / name).write_bytes(files[name])
                    publish(draft.parent / name, data_dir / name)
            delete_files(data_dir)
            for leftover in data_dir.glob(f"{FILE_NAME}-*"):  # SQLite would apply another journal's log to this one
                leftover.unlink()
            publish(draft, target)
    return events


def _unpack(draft: Path) -> dict[str, bytes]:
    with closing(sqlite3.connect(draft)) as copy, copy:
        if (found := copy.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise BadInput(" ".join(found.split()))
        if not copy.execute("SELECT 1 FROM sqlite_master WHERE name = 'backed_up_files'").fetchone():
            raise BadInput("`graph-lineage backup` did not write it")
        files = dict(copy.execute("SELECT name, content FROM backed_up_files"))
        copy.execute("DROP TABLE backed_up_files")
    return files


def _count_intact(folder: Path) -> int:
    count = 0
    with closing(Journal(folder)) as journal:
        for entry in journal.entries():
            if not sha256(entry.body).digest().startswith(entry.digest):
                raise BadInput(f"event {entry.position} does not match its digest")
            count += 1
    return count
