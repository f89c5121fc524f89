"""Jobs, runs and sources, as the graph holds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from graph_lineage.model.names import identity, run_key
from graph_lineage.model.timelines import Interval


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


def host_rank(source: str, attached: bool, dataset: str) -> tuple[bool, bool]:
    """Of a namespace's sources, an attached one hosts a dataset, and then one that the dataset's name starts with."""
    return attached, dataset.startswith(source + ".")


def host_of(sources: Mapping[str, bool], dataset: str) -> str:
    """`sources` says by name whether each is attached."""
    return max(sorted(sources), key=lambda source: host_rank(source, sources[source], dataset))
