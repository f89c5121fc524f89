"""The graph's own bookkeeping: its format, its write lock, and how much of each journal it holds."""

import secrets
from typing import NamedTuple

from graph_lineage.graph.engine import Engine, Execute, Rows
from graph_lineage.model.errors import NewerFormat, Unavailable

FORMAT_VERSION = 4
WIPING, RETRACTING = "wiping", "retracting"
UPGRADE_DELETING, UPGRADE_INDEXING = "upgrade: deleting", "upgrade: indexing"
EMPTYING = (WIPING, RETRACTING, UPGRADE_DELETING, UPGRADE_INDEXING)
DELETED_AT_ONCE = 5000
_EPOCH_LENGTH = 16


class OlderFormat(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            f"the graph is not yet upgraded to format version {FORMAT_VERSION}: `serve` does that, and its `status` "
            "says how far it is"
        )


class Stamp(NamedTuple):
    """`LineageMeta`, as every format has it."""

    format: int
    version: int
    token: str

    @property
    def outdated(self) -> bool:
        return self.format < FORMAT_VERSION or self.token in (UPGRADE_DELETING, UPGRADE_INDEXING)


class Meta(NamedTuple):
    version: int
    token: str
    """Random for each write, so that a restored graph cannot pass for the one it replaced."""

    @property
    def epoch(self) -> str:
        """A batch of events stamps the datasets that it touches, and keeps the epoch. Any other change ends it."""
        return self.token[:_EPOCH_LENGTH]


class Checkpoint(NamedTuple):
    position: int = 0
    digest: str = ""


def new_token() -> str:
    return secrets.token_hex(8)


def checked(rows: Rows) -> Meta | None:
    """None for a graph that was never prepared, or has been emptied since."""
    if not rows:
        return None
    found = _readable(rows)
    if found.outdated:
        raise OlderFormat
    return Meta(found.version, found.token)


def outdated(engine: Engine) -> Stamp | None:
    """The stamp of a graph that has an older format, or is still being emptied of one."""
    if engine.name != "neo4j" and ["LineageMeta"] not in engine.read("upgrade/tables", {}):
        return None
    rows = engine.read("read/meta", {})
    return found if rows and (found := _readable(rows)).outdated else None


def _readable(rows: Rows) -> Stamp:
    found = Stamp(*rows[0])
    if found.format > FORMAT_VERSION:
        raise NewerFormat("the graph", found.format, FORMAT_VERSION)
    return found


def require(meta: Meta | None) -> Meta:
    if meta is None:
        raise Unavailable("the graph is empty, and is about to be filled from the journal")
    if meta.token == WIPING:
        raise Unavailable("the graph is being emptied for a rebuild; if that was interrupted, run `rebuild` again")
    if meta.token == RETRACTING:
        raise Unavailable("the graph is being emptied for a retraction, and is about to be refilled")
    return meta


def prepare(engine: Engine) -> None:
    """Make the constraints and the format stamp, unless the graph has another format."""
    if outdated(engine):
        raise OlderFormat
    engine.create_schema()
    with engine.transaction() as execute:
        execute("write/create_meta", format=FORMAT_VERSION, token=new_token())
        checked(execute("read/meta"))


def lock(execute: Execute) -> Meta:
    return require(checked(execute("write/lock")))


def checkpoint_in(rows: Rows) -> Checkpoint:
    return Checkpoint(*rows[0]) if rows else Checkpoint()


def wipe(engine: Engine, agreement: str | None = None) -> None:
    """Delete what this product wrote, and nothing else. Servers wait meanwhile, then fill the graph again."""
    prepare(engine)
    with engine.transaction() as execute:
        execute("admin/set_token", token=WIPING)
    deleted = 1
    while deleted:
        with engine.transaction() as execute:
            deleted = sum(row[0] for row in execute("admin/delete_some", first=DELETED_AT_ONCE))
    with engine.transaction() as execute:
        execute("admin/delete_recovery")
        execute("admin/set_token", token=new_token())
        if engine.remote:
            execute("write/agreement", agreement=agreement)
