"""Ladybug, an embedded Cypher engine that installs with the package."""

import math
import re
import sys
import tempfile
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import ladybug

from graph_lineage.graph import statements
from graph_lineage.graph.embedded import FILE_NAME, DamagedGraph, delete_files
from graph_lineage.graph.engine import Execute, Rows, has_nothing_to_do
from graph_lineage.model.errors import LineageError, TimedOut, TooLarge, Unavailable

_BUFFER_BYTES = 1024 * 2**20
_LARGEST_GRAPH_BYTES = 2**38
_LARGEST_IN_MEMORY_BYTES = 2**31
_SMALLEST_GRAPH_BYTES = 2**28
_OPENING_ERRORS = (RuntimeError, IndexError, MemoryError, OSError)
_FAULT_OF_THE_MACHINE = re.compile("IO exception(?!: Cannot read)|Buffer manager exception|cannot be a directory")
_ROWS_AT_ONCE = 5000
"""It takes kilobytes of memory for each row of a parameter."""
_FOR_ONE_ID = "ladybug-one"
_FEW_IDS, _FIELDS_SCANNED_IN_A_LOOKUP = 4, 700


class CannotStart(LineageError):
    def __init__(self, folder: Path, cause: object) -> None:
        limit = _address_space()
        hint = f" (ulimit -v allows {limit / 2**30:.1f} GB of address space)" if limit else ""
        super().__init__(f"the embedded engine cannot start in {folder}, and nothing was deleted: {cause}{hint}")


def try_new_graph(folder: Path) -> None:
    """Raises unless this machine lets the engine make one there."""
    try:
        with tempfile.TemporaryDirectory(prefix="trial-", dir=folder) as trial:
            _open_database(Path(trial) / FILE_NAME).close()
    except _OPENING_ERRORS as error:
        raise CannotStart(folder, error) from error


def _open_database(path: Path | None) -> ladybug.Database:
    """It reserves address space for the largest graph that it may hold, so it asks for less where that is short."""
    size = _LARGEST_GRAPH_BYTES if path else _LARGEST_IN_MEMORY_BYTES
    while size > (_address_space() or math.inf) / 2:
        size //= 2
    while True:
        try:
            buffer = min(_BUFFER_BYTES, size // 2)
            return ladybug.Database(path, buffer_pool_size=buffer, max_db_size=size, max_num_threads=1)
        except RuntimeError as error:
            if "Mmap" not in str(error) or (size := size // 2) < _SMALLEST_GRAPH_BYTES:
                raise


def _address_space() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def _may_be_damage(error: Exception) -> bool:
    """A damaged length fails as an allocation, but under a limit so may a sound one."""
    if isinstance(error, MemoryError):
        return not _address_space()
    return not isinstance(error, OSError) and not _FAULT_OF_THE_MACHINE.search(str(error))


class LadybugEngine:
    """One statement at a time: its checkpoints cannot run beside a reader, and the cache takes most reads anyway."""

    name = "ladybug"
    remote = False
    _field_count = 0
    """Counted at most once after each write."""

    def __init__(self, folder: Path) -> None:
        self._turn = threading.Lock()
        self._folder = folder
        self._open(folder)

    def _open(self, folder: Path) -> None:
        try:
            self._database = _open_database(folder / FILE_NAME)
        except _OPENING_ERRORS as error:
            if not _may_be_damage(error):
                raise CannotStart(folder, error) from error
            raise DamagedGraph(f"the embedded graph in {folder} cannot be opened: {error}") from error
        self._connect()

    def _connect(self) -> None:
        self._connection = ladybug.Connection(self._database)
        # With this on, a statement run twice can answer with the rows of its first run.
        self._connection.execute("CALL enable_cached_prepared_statement='none'")

    def replace_file(self) -> None:
        """Start again with empty tables of the current format. A reader waits, and never finds them missing."""
        with self._turn:
            self._connection.close()
            self._database.close()
            delete_files(self._folder)
            self._open(self._folder)
            names = ["schema/create", *["schema/macros"] * (not self._run("schema/list_macros"))]
            for statement in (each for name in names for each in statements.split(name, self.name)):
                self._execute(statement, {})

    def create_schema(self) -> None:
        with self.transaction():
            names = ["schema/create", *["schema/macros"] * (not self._run("schema/list_macros"))]
            for statement in (each for name in names for each in statements.split(name, self.name)):
                self._execute(statement, {})

    def read(self, statement: str, parameters: Mapping[str, Any], timeout: float | None = None) -> Rows:
        if not self._turn.acquire(timeout=-1 if timeout is None else timeout):
            raise TimedOut("the query ran past its time limit")
        try:
            self._connection.set_query_timeout(0 if timeout is None else max(1, int(timeout * 1000)))
            return self._run(statement, **parameters)
        finally:
            self._turn.release()

    @contextmanager
    def transaction(self, meanwhile: Iterable[object] = ()) -> Iterator[Execute]:
        with self._turn:
            self._connection.set_query_timeout(0)
            self._field_count = 0
            self._execute("BEGIN TRANSACTION", {})
            try:
                yield self._run
                self._execute("COMMIT", {})
            except BaseException:
                # A failed statement has rolled back already.
                with suppress(RuntimeError):
                    self._connection.execute("ROLLBACK")
                raise

    def _run(self, statement: str, /, **parameters: Any) -> Rows:
        if has_nothing_to_do(parameters):
            return []
        text, rows = statements.load(statement, self.name), parameters.get("rows", ())
        if statements.has_variant(statement, _FOR_ONE_ID) and self._are_few(parameters["ids"]):
            text, rows = (
                statements.load(statement, _FOR_ONE_ID),
                [{"id": it} for it in dict.fromkeys(parameters["ids"])],
            )
        used = _parameter_names(text)
        each_call = ({"rows": part} for part in _in_parts(rows)) if "rows" in used else rows or [{}]
        merged = ({**parameters, **row} for row in each_call)
        return [row for given in merged for row in self._execute(text, {name: _naive(given[name]) for name in used})]

    def _are_few(self, ids: Collection[str]) -> bool:
        """Whether to look each up is quicker than one scan. It pays on the benchmark's cold trace at the usual size."""
        if len(ids) > _FEW_IDS and not self._field_count:
            self._field_count = self._run("read/count_fields")[0][0]
        return len(ids) <= max(_FEW_IDS, self._field_count // _FIELDS_SCANNED_IN_A_LOOKUP)

    def _execute(self, text: str, parameters: dict[str, Any]) -> Rows:
        try:
            result = self._connection.execute(text, parameters)
        except RuntimeError as error:
            if "Interrupted" in str(error):
                raise TimedOut("the query ran past its time limit") from error
            if str(error).startswith("IO exception") or "No more frame groups" in str(error):
                raise Unavailable(f"the embedded graph cannot be written: {error}") from error
            error.add_note(text)
            raise
        assert not isinstance(result, list)
        with result:
            return [list(row) for row in result.get_all()]

    def silence(self) -> float:
        return 0.0

    def bookmarks(self) -> Collection[str]:
        return ()

    def adopt(self, bookmarks: Collection[str]) -> None:
        """Only one process opens it, so there are none."""

    def close(self) -> None:
        with self._turn:
            self._connection.close()
            self._database.close()


class InMemoryEngine(LadybugEngine):
    """An empty graph that no file holds. It is gone once it is closed."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        try:
            self._database = _open_database(None)
        except _OPENING_ERRORS as error:
            raise Unavailable(f"the embedded engine cannot start in memory: {error}") from error
        self._connect()
        self.create_schema()

    def _execute(self, text: str, parameters: dict[str, Any]) -> Rows:
        try:
            return super()._execute(text, parameters)
        except RuntimeError as error:
            if "Buffer manager exception" in str(error):
                raise TooLarge("the change does not fit into the memory for a check; check it in parts") from error
            raise


def _naive(value: Any) -> Any:
    """Its timestamps have no zone. All are in UTC."""
    return value.replace(tzinfo=None) if isinstance(value, datetime) else value


def _in_parts(rows: Iterable[Mapping[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    part, size = [], 0
    for row in rows:
        part.append({name: list(value) if isinstance(value, tuple) else value for name, value in row.items()})
        size += 1 + len(row.get("items") or row.get("ids") or ())
        if size >= _ROWS_AT_ONCE:
            yield part
            part, size = [], 0
    if part:
        yield part


@cache
def _parameter_names(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\$(\w+)", text))
