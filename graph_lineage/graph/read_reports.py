"""What runs say of themselves: how much they read and wrote, their tests, tags and children."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from graph_lineage.graph.datetimes import bounds
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job, Run, RunState
from graph_lineage.model.facts import Usage
from graph_lineage.model.reports import Assertion
from graph_lineage.model.tags import Tag
from graph_lineage.model.time import At


class Use(NamedTuple):
    """A run's read or write of a dataset, under one of its names."""

    dataset: str
    output: bool
    usage: Usage


class Reported(NamedTuple):
    """An input or output facet, by the id of its content."""

    dataset: str
    output: bool
    name: str
    stamp: int
    facet: str


class Child(NamedTuple):
    started: int
    key: str
    state: RunState


def _by_owner(
    session: ReadSession, statement: str, owners: Iterable[Run | Job], make: Callable[..., Any], **parameters: Any
) -> Mapping[str, list[Any]]:
    """`make` gets each row without its first column, which is the owner's id."""

    def load(missing: list[str]) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {each: [] for each in missing}
        for owner, *row in session.read(statement, ids=missing, **parameters):
            found[owner].append(make(*row))
        return found

    return session.cached_for_query((statement, *parameters.values()), (each.id for each in owners), load)


def run_uses(session: ReadSession, runs: Iterable[Run]) -> Mapping[str, Sequence[Use]]:
    """By the run's key, like the functions below."""

    def use(dataset: str, output: bool, rows: int | None, size: int | None, partition: str | None) -> Use:
        return Use(dataset, output, Usage(rows, size, partition or ""))

    return _by_owner(session, "read/run_usage", runs, use)


def run_reports(session: ReadSession, runs: Iterable[Run]) -> Mapping[str, Sequence[Reported]]:
    def reported(dataset: str, output: bool, name: str, facet: str, stamp: int, *_: object) -> Reported:
        return Reported(dataset, output, name, stamp, facet)

    return _by_owner(session, "read/reports", runs, reported)


def run_assertions(session: ReadSession, runs: Iterable[Run]) -> Mapping[str, Sequence[tuple[str, Assertion]]]:
    """Each with the id of its dataset."""

    def result(dataset: str, *row: Any) -> tuple[str, Assertion]:
        return dataset, Assertion._make("" if each is None else each for each in row)

    return _by_owner(session, "read/run_assertions", runs, result)


def run_tags(session: ReadSession, runs: Iterable[Run]) -> Mapping[str, Sequence[Tag]]:
    return _by_owner(session, "read/run_tags", runs, _tag)


def job_tags(session: ReadSession, jobs: Iterable[Job], instant: int) -> Mapping[str, Sequence[Tag]]:
    return _by_owner(session, "read/job_tags", jobs, _tag, **bounds(At(instant)))


def _tag(key: str, value: str | None, source: str | None) -> Tag:
    return Tag(key, value or "", source or "")


def child_runs(session: ReadSession, runs: Iterable[Run]) -> Mapping[str, Sequence[Child]]:
    def child(started: int, key: str, state: str) -> Child:
        return Child(started, key, RunState.RUNNING if state == "OPEN" else RunState(state))

    return _by_owner(session, "read/child_runs", runs, child)
