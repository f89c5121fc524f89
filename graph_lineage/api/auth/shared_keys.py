"""API keys in a shared journal's database, as the same text that a key file holds."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from graph_lineage.api.auth.key_file import KEY_FILE_NAME, Key, KeyStore
from graph_lineage.journal.shared import SharedJournal

_NOTICED_SECONDS = 0.3


class SharedKeys(KeyStore):
    def __init__(self, journal: SharedJournal) -> None:
        self._journal, self.name = journal, journal.name

    def read(self) -> list[Key]:
        return self._parse(self._journal.files().get(KEY_FILE_NAME))

    @contextmanager
    def _changing(self) -> Iterator[list[Key]]:
        with self._journal.changing_file(KEY_FILE_NAME) as content:
            keys = self._parse(bytes(content) or None)
            yield keys
            content[:] = self._text(keys).encode()
        time.sleep(_NOTICED_SECONDS)  # So that the change counts on every server once the command has ended.


class WatchedKeys(SharedKeys):
    """A server's, as its journal last saw them, so that no request waits for the database."""

    @property
    def is_known(self) -> bool:
        return self._journal.view.files is not None

    @property
    def problem(self) -> str | None:
        return self._journal.problem

    def stamp(self) -> bytes | None:
        return (self._journal.view.files or {}).get(KEY_FILE_NAME)

    def read(self) -> list[Key]:
        return self._parse(self.stamp())
