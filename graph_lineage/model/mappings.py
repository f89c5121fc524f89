"""A mapping is what one job, or one definition, says about one output. Its id is a hash of that content."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct, structs

from graph_lineage.model.names import identity
from graph_lineage.model.time import DAWN, FOREVER, Window


class Effect(StrEnum):
    NONE = ""
    DROP = "DROP"
    TRUNCATE = "TRUNCATE"
    RENAMED_AWAY = "RENAMED_AWAY"
    """Stands on the old name of a rename."""


class Mapping(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    output: str
    job: str
    """Empty for a dataset's own definition."""
    defined: bool
    inputs: tuple[str, ...] = ()
    states_inputs: bool = False
    states_fields: bool = False
    lineage: str = ""
    """Id of the document that holds the field edges."""
    schema: str = ""
    """Id of the write's schema, kept only where keys of the whole write expand to it."""
    effect: str = Effect.NONE.value
    renamed_from: str = ""
    approximate: bool = False
    inferred: bool = False
    run: str = ""
    """The key of a long stream. This mapping then stands for all that the stream has read, and lists no inputs."""
    maybe_renamed: bool = False
    writer: str = ""
    """Stands in for the job where several jobs are one writer."""
    adds_up: bool = False
    writable: bool = False
    """Defines a virtual table, whose writes land in the table that it is defined over."""
    sql: str = ""
    """The id of a definition's `sql` facet. A run keeps its own, so a run with other SQL adds no mapping."""

    @property
    def id(self) -> str:
        return identity("mapping", *structs.astuple(self))


class Application(NamedTuple):
    """When one run applied a mapping. A definition applies its mapping at one instant."""

    started: int
    stated: int
    """The run's first event that stated lineage for the output. Before it, the mapping was not yet current."""
    ended: int
    open: bool = False
    sql: str = ""
    """The id of the job's `sql` facet."""
    siblings: str = ""
    """Applications with the same word here count together."""
    family: tuple[str, ...] = ()
    """A replacement does not end the applications that have one of these runs in common with it."""
    replaces: str = ""
    columns: str = ""
    """Where a definition may follow, a hash of the names of the columns written."""


class Runs(Struct, frozen=True, omit_defaults=True):
    """A summary of a mapping's applications. It settles most questions about a window without a look at the runs."""

    first_started: int = FOREVER
    first_stated: int = FOREVER
    last_ended: int = DAWN
    longest: int = 0
    open_since: int = FOREVER
    last_sql: str = ""

    def including(self, run: Application) -> "Runs":
        last_ended, last_sql = max((self.last_ended, self.last_sql), (run.ended, run.sql))
        return Runs(
            min(self.first_started, run.started),
            min(self.first_stated, run.stated),
            last_ended,
            max(self.longest, run.ended - run.started),
            min(self.open_since, run.started) if run.open else self.open_since,
            last_sql,
        )

    def rests_on(self, run: Application) -> bool:
        """Whether this application is the first to start, the first to be stated, or the longest."""
        is_longest = 0 < self.longest == run.ended - run.started
        return run.started == self.first_started or run.stated == self.first_stated or is_longest

    def overlap(self, window: Window) -> bool | None:
        """None if only the runs themselves can tell."""
        if self.open_since < window.end:
            return True
        if self.first_started >= window.end or self.last_ended < window.start:
            return False
        return True if self.first_started >= window.start or self.last_ended < window.end else None


@dataclass(frozen=True, slots=True, eq=False)
class StoredMapping:
    """A Mapping node."""

    runs: Runs
    id: str
    output: str
    job: str
    defined: bool
    inputs: list[str]
    has_inputs: bool
    states_fields: bool
    renamed_from: str
    approximate: bool
    inferred: bool
    targets: list[str]
    """The output's fields that its lineage names."""
    columns: list[str]
    """Where it has keys of the whole write, the columns of its schema, on which they bear too."""
    has_operations: bool
    writable: bool
    unread: str
    """Why its SQL gave no column lineage, or only part."""
    sources: list[str]
    """Those of its inputs of which its lineage or its SQL names a column."""
    adds_up: bool
    has_sql: bool
