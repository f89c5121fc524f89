"""A backup holds the journal and the data folder's other files. The graph is not in it."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from graph_lineage.graph.embedded import delete_files
from graph_lineage.journal.backup_file import open_backup, write_backup
from graph_lineage.journal.maintenance import Copied, copy_journal
from graph_lineage.journal.opening import adopt_file, holds_journal, open_existing, open_journal
from graph_lineage.journal.shared import SharedJournal
from graph_lineage.maintenance.drafts import publish, staging
from graph_lineage.model.errors import BadInput
from graph_lineage.server.opening import lock_data_folder
from graph_lineage.settings import Settings


def back_up(data_dir: Path, uri: str | None, target: Path, companions: Sequence[str]) -> Copied:
    """The target appears whole, or not at all."""
    if target.exists():
        raise BadInput(f"{target} exists already: name a new file")
    with closing(open_existing(data_dir, uri)) as journal, staging(target) as draft:
        if isinstance(journal, SharedJournal):
            files = journal.files()
        else:
            files = {name: (data_dir / name).read_bytes() for name in companions if (data_dir / name).exists()}
        copied = write_backup(journal, files, draft)
        publish(draft, target)
    return copied


def restore(source: Path, data_dir: Path, companions: Sequence[str]) -> Copied:
    with lock_data_folder(Settings(data_dir=data_dir)):
        if holds_journal(data_dir):
            raise BadInput(f"{data_dir} holds a journal already: move that folder away, or name another --data-dir")
        with staging(data_dir / "journal") as draft, open_backup(source, draft.parent) as (backup, files):
            with closing(open_journal(draft.parent)) as journal:
                copied = copy_journal(backup, journal)
            # Keys that were made or revoked here since are newer than the backup's.
            for name in companions:
                if name in files and not (data_dir / name).exists():
                    (draft.parent / name).write_bytes(files[name])
                    publish(draft.parent / name, data_dir / name)
            delete_files(data_dir)
            adopt_file(draft.parent, data_dir, publish)
    return copied


def restore_shared(source: Path, journal: SharedJournal, companions: Sequence[str]) -> Copied:
    if journal.last_position:
        raise BadInput(f"{journal.name} holds a journal already: name an empty database")
    with tempfile.TemporaryDirectory() as scratch, open_backup(source, Path(scratch)) as (backup, files):
        # Keys come first, so that no server shows the events to callers who have none.
        for name in files.keys() & companions:
            with journal.changing_file(name) as content:
                content[:] = content or files[name]
        return copy_journal(backup, journal)
