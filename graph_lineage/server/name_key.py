"""The key of the tags that keep names apart once their secrets are hidden. It is kept with the journal."""

import os
import secrets
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from graph_lineage.journal.opening import open_shared
from graph_lineage.journal.shared import SharedJournal
from graph_lineage.settings import Settings

NAME_KEY_FILE = "name.key"


def load_name_key(settings: Settings) -> bytes:
    """The one given, or else the stored one, which is made if there is none."""
    if settings.name_key:
        return os.fsencode(settings.name_key)
    new = secrets.token_hex(32).encode() + b"\n"
    if settings.journal:
        with closing(open_shared(settings.journal, create=False)) as journal:
            return _stored_in_journal(journal, new).strip()
    return _stored_in_folder(settings.data_dir, new).strip()


def move_name_key(folders: Iterable[Path], journal: SharedJournal) -> None:
    """The first that a folder has, unless the journal has its own."""
    for path in filter(Path.exists, (folder / NAME_KEY_FILE for folder in folders)):
        _stored_in_journal(journal, path.read_bytes())


def _stored_in_journal(journal: SharedJournal, new: bytes) -> bytes:
    with journal.changing_file(NAME_KEY_FILE) as content:
        content[:] = content or new
        return bytes(content)


def _stored_in_folder(folder: Path, new: bytes) -> bytes:
    path = folder / NAME_KEY_FILE
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):  # Worker processes name things too.
        if not path.exists() or not path.stat().st_size:
            with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(new)
                file.flush()
                os.fsync(file.fileno())
        return path.read_bytes()
