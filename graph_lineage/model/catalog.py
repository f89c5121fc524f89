"""Jobs, runs and sources, as the graph holds them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from graph_lineage.model.arrivals import Arrival
from graph_lineage.model.names import identity, run_key
from graph_lineage.model.systems import unquoted
from graph_lineage.model.time import DAWN, FOREVER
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
    arrival: Arrival | None = None
    nominal_start: int | None = None
    nominal_end: int | None = None

    @property
    def finished(self) -> bool:
        return self.state is not RunState.RUNNING

    @property
    def failed(self) -> bool:
        return self.state in (RunState.FAIL, RunState.ABORT)

    def state_at(self, instant: int) -> RunState:
        return self.state if self.ended <= instant else RunState.RUNNING


class SourceDetails(NamedTuple):
    uri: str
    kind: str


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    namespace: str
    name: str
    latest: SourceDetails
    first_seen: int
    first_declared: int | None
    """When an event of its own first attached or detached it. Until then, datasets' facets merely name it."""
    attachments: dict[Interval, SourceDetails]

    def is_declared(self, instant: int) -> bool:
        return self.first_declared is not None and self.first_declared <= instant

    def is_attached(self, instant: int) -> bool:
        if self.is_declared(instant):
            return any(each.holds_at(instant) for each in self.attachments)
        return self.first_seen <= instant

    def attached_until(self, instant: int) -> int:
        """FOREVER if it is attached then, else when it was last detached."""
        if self.is_attached(instant):
            return FOREVER
        return max((each.end for each in self.attachments if each.end <= instant), default=DAWN)

    def details_at(self, instant: int) -> SourceDetails:
        """Each as the last attachment by then gave it."""
        given = [details for held, details in sorted(self.attachments.items(), reverse=True) if held.start <= instant]
        if instant == FOREVER or not given:
            return self.latest
        return SourceDetails(*(next(filter(None, values), "") for values in zip(*given, strict=True)))


def source_id(namespace: str, name: str) -> str:
    return identity("source", namespace, name)


def database_of(uri: str) -> str:
    """The one that a source's URI or connection string names."""
    match = _DATABASE.search(uri)
    return match[1] or match[2] if match else ""


def host_rank(source: str, until: int, dataset: str, database: str = "") -> tuple[bool, int, bool]:
    """The name starts with its alias or database; until when it is attached; the name starts with its alias."""
    name = unquoted(dataset).lower()
    by_alias = name.startswith(f"{source.lower()}.")
    return by_alias or (bool(database) and name.startswith(f"{database.lower()}.")), until, by_alias


def host_of(sources: Mapping[str, int], databases: Mapping[str, str], dataset: str) -> str | None:
    """`sources` says until when each is attached. A name that points to none takes the one attached last."""
    ranks = {each: host_rank(each, sources[each], dataset, databases.get(each, "")) for each in sorted(sources)}
    best = max(ranks, key=ranks.__getitem__, default=None)
    return best if best is not None and (ranks[best][0] or list(ranks.values()).count(ranks[best]) == 1) else None
