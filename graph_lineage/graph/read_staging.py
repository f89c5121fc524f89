"""When datasets were emptied, and which are virtual tables. A graph that has neither is never asked."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeGuard

from graph_lineage.graph.datetimes import from_text, to_text
from graph_lineage.graph.read_lineage import has_any
from graph_lineage.graph.read_runs import mapping_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, FOREVER, At, When
from graph_lineage.model.timelines import LAST_INSTANT


class Reading(NamedTuple):
    """A mapping's last use of a dataset, up to an instant."""

    mapping: StoredMapping
    view: DatasetView
    instant: int


class Layers(NamedTuple):
    over: set[DatasetView]
    """The writable virtual tables ever defined over a dataset."""
    under: set[DatasetView]
    """If it is one itself, the datasets that it was ever defined over."""


def rows_by_view(
    session: ReadSession, statement: str, views: list[DatasetView], **parameters: Any
) -> Iterator[tuple[DatasetView, list[Any]]]:
    named = {member: view for view in views for member in view.members}
    return ((named[member], rest) for member, *rest in session.read(statement, ids=list(named), **parameters))


def has_staging(when: When, session: ReadSession) -> TypeGuard[At]:
    """Whether the rules for emptied datasets apply. They do only at an instant."""
    return isinstance(when, At) and has_any(session, "emptied")


def last_emptied(session: ReadSession, views: Iterable[DatasetView]) -> Mapping[DatasetView, int]:
    """Until when each was last empty, or DAWN if it never was."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, int]:
        found = dict.fromkeys(missing, DAWN)
        for view, (until,) in rows_by_view(
            session, "read/last_emptied", missing if has_any(session, "emptied") else []
        ):
            found[view] = max(found[view], from_text(until))
        return found

    return session.cached("last emptied", views, load)


def next_emptied(session: ReadSession, readings: Iterable[Reading]) -> Mapping[Reading, int]:
    """When the rows that each reading met were dropped or truncated, or FOREVER."""

    def load(missing: list[Reading]) -> dict[Reading, int]:
        found = dict.fromkeys(missing, FOREVER)
        last = last_emptied(session, (each.view for each in missing))
        unsettled = [it for it in missing if _read_until_at_least(it) < last[it.view]]
        spans = [(it, span) for it, span in _last_runs(session, unsettled) if span[1] < last[it.view]]
        rows = [
            {"number": number, "id": member, "started": to_text(started), "ended": to_text(ended)}
            for number, (reading, (started, ended)) in enumerate(spans)
            for member in reading.view.members
        ]
        for number, emptied in session.read("read/next_emptied", rows=rows):
            found[spans[number][0]] = min(found[spans[number][0]], from_text(emptied))
        return found

    return session.cached("next emptied", readings, load)


def _read_until_at_least(reading: Reading) -> int:
    """The summary settles the usual case, a reader that has run again since the table was refilled."""
    runs = reading.mapping.runs
    if reading.mapping.defined:
        return reading.instant
    return runs.last_ended if runs.last_ended <= reading.instant else runs.first_stated


def _last_runs(session: ReadSession, readings: list[Reading]) -> Iterator[tuple[Reading, tuple[int, int]]]:
    """The start and end of each one's last run. A definition, or a run under way, reads at the instant itself."""
    unsettled: dict[int, list[Reading]] = {}
    for reading in readings:
        runs, instant = reading.mapping.runs, reading.instant
        if reading.mapping.defined or runs.open_since <= min(instant, LAST_INSTANT):
            yield reading, (instant + 1, instant)
        elif runs.last_ended <= instant and not runs.longest:
            yield reading, (runs.last_ended, runs.last_ended)
        else:
            unsettled.setdefault(instant, []).append(reading)
    for instant, waiting in unsettled.items():
        found = mapping_runs(session, (each.mapping for each in waiting), At(instant), 1)
        for reading in waiting:
            ended = ((run.started, run.ended) for run in found[reading.mapping.id] if run.ended <= instant)
            yield reading, next(ended, (instant + 1, instant))


def ever_fed(session: ReadSession, views: Iterable[DatasetView]) -> Mapping[DatasetView, set[DatasetView]]:
    """Of the datasets that each ever fed, at least those that were emptied, renamed or part of a virtual table."""

    def load(missing: list[DatasetView]) -> dict[DatasetView, set[DatasetView]]:
        rows = list(rows_by_view(session, "read/fed_datasets", missing, every=has_any(session, "writable")))
        targets = session.datasets(target for _, (target,) in rows)
        found: dict[DatasetView, set[DatasetView]] = {view: set() for view in missing}
        for view, (target,) in rows:
            found[view].add(targets[target])
        return found

    return session.cached("ever fed", views, load)


def layers(session: ReadSession, views: Iterable[DatasetView]) -> Mapping[DatasetView, Layers]:
    def load(missing: list[DatasetView]) -> dict[DatasetView, Layers]:
        rows = list(rows_by_view(session, "read/virtual_tables", missing if has_any(session, "writable") else []))
        others = session.datasets(other for _, (other, _) in rows)
        found = {view: Layers(set(), set()) for view in missing}
        for view, (other, is_over) in rows:
            (found[view].over if is_over else found[view].under).add(others[other])
        return found

    return session.cached("layers", views, load)
