"""The file of a command's `--output`."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from graph_lineage.maintenance.drafts import publish, staging

STDOUT = "-"


@contextmanager
def open_output(path: Path, *, private: bool) -> Iterator[BinaryIO]:
    """Half a file of events would read like a whole one, so a file is replaced only at the end.

    A `private` one is for its owner alone. Any other keeps the permissions of the file that it replaces.
    """
    if str(path) == STDOUT or (path.exists() and os.path.samestat(path.stat(), os.fstat(1))):
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        with path.open("wb") as pipe:
            yield pipe
    else:
        with staging(target := path.resolve()) as draft:
            with draft.open("wb") as file:
                yield file
            if private:
                publish(draft, target)
                return
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
