"""The keys that a running server accepts: those of its settings, and those in the key file as it is now."""

import hmac
import logging
import re
import time
from collections.abc import Mapping

from graph_lineage.api.auth.caller import Caller
from graph_lineage.api.auth.key_file import KeyStore, digest
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.model.errors import BadInput, LineageError

SHORTEST_KEY = 16
RETRY_SECONDS = 1.0

_log = logging.getLogger(__name__)


class Keyring:
    def __init__(self, store: KeyStore, given: Mapping[Scope, str]) -> None:
        """`given` holds, for a scope, keys or `sha256:` hashes separated by commas."""
        self.store = store
        self._given = [
            (hashed, Caller(f"{scope}-keys-{number}", frozenset({scope})))
            for scope, text in given.items()
            for number, hashed in enumerate(_digests(scope, text), 1)
        ]
        self._locked = bool(self._given)
        self._stamp = self.store.stamp()
        self._retry_at: float | None = None
        self._load()

    def is_locked(self) -> bool:
        """Whether a key is needed. One stat for each request makes a new or revoked key count at once."""
        known, stamp = self.store.is_known, self.store.stamp()
        changed = stamp != self._stamp
        if changed or (self._retry_at is not None and time.monotonic() >= self._retry_at):
            self._stamp, self._retry_at = stamp, None
            try:
                self._load()
            except LineageError as error:
                self._locked, self._accepted = True, self._given
                self._retry_at = time.monotonic() + RETRY_SECONDS  # The fault may be the disk's, and pass.
                if changed:
                    _log.error("%s; until then its keys are refused", error)
        return self._locked or not known

    def lock(self) -> None:
        """Asks for a key even if it turns out that there is none."""
        self._locked = True

    def caller(self, key: bytes) -> Caller | None:
        """A key that is listed several times has all those scopes, and the rest from its last entry."""
        presented = digest(key)
        found = [caller for hashed, caller in self._accepted if hmac.compare_digest(hashed, presented)]
        if len(found) > 1:
            return found[-1]._replace(scopes=frozenset(scope for each in found for scope in each.scopes))
        return found[0] if found else None

    def _load(self) -> None:
        stored = self.store.read()
        self._locked = self._locked or bool(stored)
        self._accepted = self._given + [(key.sha256, key.caller) for key in stored if key.revoked is None]


def _digests(scope: Scope, text: str) -> list[str]:
    setting = f"--{scope}-keys (GRAPH_LINEAGE_{scope.upper()}_KEYS)"
    keys = text.replace(",", " ").split()
    if text and not keys:
        raise BadInput(f"{setting} is set but holds no key")
    for key in keys:
        if key.startswith("sha256:") and not re.fullmatch("sha256:[0-9a-fA-F]{64}", key):
            raise BadInput(f"in {setting}, `sha256:` must be followed by 64 hex digits")
        if len(key) < SHORTEST_KEY or not key.isascii():
            raise BadInput(f"each key in {setting} must have at least {SHORTEST_KEY} characters, all ASCII")
    return [key[7:].lower() if key.startswith("sha256:") else digest(key.encode()) for key in keys]
