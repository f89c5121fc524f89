"""The file of API keys. It holds hashes, and is replaced whole so that a server never reads half of it."""

import hashlib
import os
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from graph_lineage.api.auth.caller import Caller
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.model.errors import BadInput, LineageError, NewerFormat, NotFound
from graph_lineage.model.secrets import redact_text

KEY_FILE_NAME = "keys.json"
_FORMAT = 2
"""Written only while a key has namespaces, which a release that reads format 1 would ignore."""


def digest(key: bytes) -> str:
    # A key is 256 random bits, so a slow password hash would add nothing but time to every request.
    return hashlib.sha256(key).hexdigest()


class Key(BaseModel):
    id: str
    name: str = ""
    scopes: list[Scope] = Field(min_length=1)
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    created: datetime
    revoked: datetime | None = None
    namespaces: list[str] = []

    @property
    def caller(self) -> Caller:
        return Caller(self.name or self.id, frozenset(self.scopes), tuple(self.namespaces))


def new_key(scopes: Iterable[Scope], name: str, namespaces: Iterable[str]) -> tuple[Key, str]:
    """The entry to store, and the secret itself, which is never stored."""
    held, patterns = sorted(set(scopes)), sorted({redact_text(each) for each in namespaces})
    if patterns and (Scope.INGEST not in held or Scope.ADMIN in held):
        raise BadInput("--namespace limits what an ingest key sends: it needs --scope ingest, and no --scope admin")
    if not all(each.strip() for each in patterns):
        raise BadInput("--namespace is empty")
    key_id = secrets.token_hex(4)
    secret = f"gl_{key_id}_{secrets.token_hex(32)}"
    hashed = digest(secret.encode())
    return Key(id=key_id, name=name, scopes=held, sha256=hashed, created=_now(), namespaces=patterns), secret


class _Header(BaseModel):
    format: int


class _Contents(_Header):
    keys: list[Key]


class KeyStore(ABC):
    name: str
    """For messages."""

    @property
    def is_known(self) -> bool:
        """False while a server has never been able to read it."""
        return True

    @property
    def problem(self) -> str | None:
        """Why what was read may be out of date."""
        return None

    def stamp(self) -> object:
        """Cheap to ask for, and changes when the keys do."""
        return None

    @abstractmethod
    def read(self) -> list[Key]:
        """Every key ever made, the revoked ones too."""

    def create(self, scopes: Iterable[Scope], name: str = "", namespaces: Iterable[str] = ()) -> tuple[Key, str]:
        key, secret = new_key(scopes, name, namespaces)
        with self._changing() as keys:
            keys.append(key)
        return key, secret

    def revoke(self, id_or_key: str) -> Key:
        with self._changing() as keys:
            for key in keys:
                if key.id == id_or_key or key.sha256 == digest(os.fsencode(id_or_key)):
                    key.revoked = key.revoked or _now()
                    return key
            # What was typed may be a real key of another server, so it is not repeated.
            raise NotFound(f"{self.name} has no such key: `graph-lineage keys list` shows the ids")

    def merge(self, others: Iterable[Key]) -> int:
        """Says how many were new. A key that is revoked on either side stays so."""
        with self._changing() as keys:
            before, held = len(keys), {key.sha256: key for key in keys}
            for other in others:
                key = held.setdefault(other.sha256, other)
                key.revoked = key.revoked or other.revoked
            keys[:] = held.values()
        return len(keys) - before

    @abstractmethod
    def _changing(self) -> AbstractContextManager[list[Key]]:
        """The keys, to change in place. Others wait their turn."""

    def _parse(self, content: bytes | None) -> list[Key]:
        if content is None:
            return []
        try:
            text = content.decode("utf-8-sig")
            if (found := _Header.model_validate_json(text).format) > _FORMAT:
                raise NewerFormat(self.name, found, _FORMAT)
            return _Contents.model_validate_json(text).keys
        except (ValidationError, UnicodeDecodeError) as error:
            raise LineageError(
                f"{self.name} is not a file of keys: restore it, or remove it and make new keys"
            ) from error

    def _text(self, keys: list[Key]) -> str:
        limited = any(key.namespaces and not key.revoked for key in keys)
        return _Contents(format=_FORMAT if limited else 1, keys=keys).model_dump_json(indent=2)


class KeyFile(KeyStore):
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, os.fspath(path)

    def stamp(self) -> tuple[int | None, ...]:
        try:
            status = os.stat(self.name)
        except OSError as error:
            return (error.errno,)
        return status.st_ino, status.st_ctime_ns, status.st_mtime_ns, status.st_size

    def read(self) -> list[Key]:
        try:
            return self._parse(self.path.read_bytes())
        except FileNotFoundError:
            return []
        except OSError as error:
            raise LineageError(f"cannot read {self.path}: {error.strerror}") from error

    @contextmanager
    def _changing(self) -> Iterator[list[Key]]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock", timeout=30):
                keys = self.read()
                yield keys
                self._replace(self._text(keys))
        except OSError as error:
            raise LineageError(f"cannot write {self.path}: {error.strerror or error}") from error

    def _replace(self, text: str) -> None:
        draft = self.path.with_name(self.path.name + ".new")
        with open(draft, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(text + "\n")
            file.flush()
            os.fsync(file.fileno())
        if os.name == "posix" and os.geteuid() == 0:
            # Made with sudo or `docker exec`, the file must stay readable by the server's user.
            owner = (self.path if self.path.exists() else self.path.parent).stat()
            os.chown(draft, owner.st_uid, owner.st_gid)
        draft.replace(self.path)
        if os.name == "posix":
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
