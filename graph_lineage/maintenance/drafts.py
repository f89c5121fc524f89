"""Files that appear whole or not at all, and that only their owner may read."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graph_lineage.model.errors import LineageError


@contextmanager
def staging(target: Path) -> Iterator[Path]:
    """A private place on the target's own disk, from which a rename is atomic."""
    try:
        with tempfile.TemporaryDirectory(prefix=".graph-lineage-", dir=target.parent) as folder:
            yield Path(folder, target.name)
    except (OSError, sqlite3.Error) as error:
        raise LineageError(f"cannot write {target}: {getattr(error, 'strerror', None) or error}") from error


def publish(draft: Path, target: Path) -> None:
    draft.chmod(0o600)
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
