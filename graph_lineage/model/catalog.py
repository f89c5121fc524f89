"""Jobs, runs and sources, as the graph holds them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from graph_lineage.model.names import identity, run_key
from graph_lineage.model.systems import unquoted
from graph_lineage.model.timelines import Interval

_DATABASE = re.compile(r"\b(?:dbname|database|databaseName)=([^\s;&]+)|://[^/?;]*/([^/?;]+)(?:$|[?;])", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Job:
    id: str
    namespace: str
    name: str
    first_seen: int
    last_seen: int
    description: str


class JobLinks(NamedTuple):
    """Ids, each list from the last event that gave any."""

    parents: list[str]
    inputs: list[str]
    outputs: list[str]


class RunState(Enum):
    RUNNING = "RUNNING"
    COMPLETE = "COMPLETE"
    FAIL = "FAIL"
    ABORT = "ABORT"


class RunName(NamedTuple):
    job: str
    run_id: str

    @property
    def key(self) -> str:
        return run_key(self.job, self.run_id)


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    id: str
    """Its key in the graph. The producer's id is `run_id`."""
    job: str
    run_id: str
    started: int
    ended: int
    """The instant of its last event so far."""
    state: RunState = RunState.RUNNING
    parent: RunName | None = None
    root: RunName | None = None
    error: str = ""
    problems: tuple[str, ...] = ()
    subject: str = ""
    roles: tuple[str, ...] = ()
    approximate: bool = False

    @property
    def finished(self) -> bool:
        return self.state is not RunState.RUNNING

    @property
    def failed(self) -> bool:
        return self.state in (RunState.FAIL, RunState.ABORT)


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    namespace: str
    name: str
    uri: str
    kind: str
    first_seen: int
    declared: bool
    """Attached or detached by an event of its own, not merely named by a dataset's facet."""
    attachments: list[Interval]

    def is_attached(self, instant: int) -> bool:
        return any(each.holds_at(instant) for each in self.attachments) if self.declared else self.first_seen <= instant


def source_id(namespace: str, name: str) -> str:
    return identity("source", namespace, name)


def database_of(uri: str) -> str:
    """The one that a source's URI or connection string names."""
    match = _DATABASE.search(uri)
    return match[1] or match[2] if match else ""


def host_rank(source: str, attached: bool, dataset: str, database: str = "") -> tuple[bool, bool, bool]:
    """The dataset's name starts with its alias or its database; it is attached; the name starts with its alias."""
    name = unquoted(dataset).lower()
    by_alias = name.startswith(f"{source.lower()}.")
    return by_alias or (bool(database) and name.startswith(f"{database.lower()}.")), attached, by_alias


def host_of(sources: Mapping[str, bool], databases: Mapping[str, str], dataset: str) -> str | None:
    """`sources` says by name whether each is attached. If the name points to none, it takes the only one."""
    ranks = {each: host_rank(each, sources[each], dataset, databases.get(each, "")) for each in sorted(sources)}
    best = max(ranks, key=ranks.__getitem__, default=None)
    return best if best is not None and (ranks[best][0] or list(ranks.values()).count(ranks[best]) == 1) else None
