"""Why an answer is empty or partial."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graph_lineage.graph.read_runs import has_only_failed_writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Source
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import ALL_TIME, NOW, At, When, format_instant
from graph_lineage.services.access.sources import source_of, sources_known_at
from graph_lineage.services.lineage.blind_spots import BlindSpot, BlindSpotKind
from graph_lineage.services.lineage.traces import DatasetTrace, FieldTrace
from graph_lineage.services.lineage.traversal import Truncation
from graph_lineage.services.lineage.walker import DatasetWalker, Direction, Walker
from graph_lineage.services.lineage.wording import some_names
from graph_lineage.util.staleness import STALE_MESSAGE

_CUTS = {
    Truncation.DEPTH: "There is more lineage beyond the depth asked for.",
    Truncation.LIMIT: "The answer reached its limit of nodes or edges; raise `limit` to see the rest.",
    Truncation.TIMEOUT: "The query ran out of time before it reached every node.",
}


class Notice(NamedTuple):
    code: str
    message: str


STALE = Notice("STALE", STALE_MESSAGE)
BLIND_SPOT = "BLIND_SPOT"


def field_notices(session: ReadSession, trace: FieldTrace) -> Iterator[Notice]:
    return with_blind_spots([*_of_fields(session, trace)], trace.blind_spots)


def dataset_notices(session: ReadSession, trace: DatasetTrace) -> Iterator[Notice]:
    return with_blind_spots([*_of_datasets(session, trace)], trace.blind_spots)


def with_blind_spots(notices: list[Notice], spots: list[BlindSpot]) -> Iterator[Notice]:
    """A kind that a notice of the same name tells of already needs no second one."""
    told = {notice.code for notice in notices}
    yield from notices
    yield from blind_spot_notices(spot for spot in spots if spot.kind.value not in told)


def blind_spot_notices(spots: Iterable[BlindSpot]) -> Iterator[Notice]:
    """One for each kind, for clients that read only notices."""
    by_kind: dict[BlindSpotKind, list[BlindSpot]] = {}
    for spot in spots:
        by_kind.setdefault(spot.kind, []).append(spot)
    for first, *others in by_kind.values():
        more = f" More of this kind: {some_names(it.dataset.name.name for it in others)}." if others else ""
        yield Notice(BLIND_SPOT, f"The answer may be incomplete. {first.message}{more}")


def _of_fields(session: ReadSession, trace: FieldTrace) -> Iterator[Notice]:
    if cut := trace.explored.truncated:
        yield Notice("TRUNCATED", f"{_CUTS[cut]} Nodes with `hasMore` are where it goes on.")
    guessed = (hop.mapping for hops in trace.explored.links.values() for hop in hops if hop.flow.approximate)
    yield from approximate(session, [*trace.walker.approximate(), *guessed])
    if not cut and not any(trace.explored.links.values()):
        yield from _why_no_field_edges(session, trace)
    yield from _detached(session, {field.dataset for field in trace.explored.depths}, trace.when)


def _of_datasets(session: ReadSession, trace: DatasetTrace) -> Iterator[Notice]:
    if cut := trace.explored.truncated:
        yield Notice("TRUNCATED", f"{_CUTS[cut]} Nodes with `hasMore` are where it goes on.")
    crossed = [hop.mapping for hops in trace.explored.links.values() for hop in hops]
    yield from approximate(session, [each for each in crossed if each.approximate])
    if not cut and not crossed:
        yield _why_no_dataset_edges(session, trace)
    yield from _detached(session, trace.explored.depths, trace.when)


def _why_no_dataset_edges(session: ReadSession, trace: DatasetTrace) -> Notice:
    directions = list(trace.explored.links)
    ever = [hop.mapping for each in directions for hop in DatasetWalker(session, ALL_TIME).step([trace.start], each)]
    if ever:
        return _elsewhere_in_time(trace.when, ever)
    return _only_failed(session, trace.start, directions) or Notice(
        "NO_LINEAGE", f"No event has linked {trace.start.name.name} to a dataset {_side(directions)}."
    )


def _detached(session: ReadSession, views: Iterable[DatasetView], when: When) -> Iterator[Notice]:
    """One notice for each source that is detached at the instant, or by the end of the window."""
    instant = when.instant if isinstance(when, At) else when.end - 1
    gone = {source for source in sources_known_at(session, instant) if not source.is_attached(instant)}
    reached: dict[Source, list[str]] = {}
    for view in views if gone else ():
        if (source := source_of(session, view, instant)) and source in gone:
            reached.setdefault(source, []).append(view.name.name)
    for source, names in reached.items():
        yield Notice(
            "SOURCE_DETACHED",
            f"This lineage reaches {some_names(names)} in the source {source.name} ({source.namespace}), "
            "which is detached.",
        )


def approximate(session: ReadSession, mappings: list[StoredMapping]) -> Iterator[Notice]:
    if mappings:
        views = session.datasets(each.output for each in mappings)
        names = some_names(views[each.output].name.name for each in mappings)
        yield Notice(
            "APPROXIMATE", f"The lineage of {names} was reported as approximate: edges may be missing or guessed."
        )


def _why_no_field_edges(session: ReadSession, trace: FieldTrace) -> Iterator[Notice]:
    start, directions = trace.start, list(trace.explored.links)

    def mappings(when: When, *, indirect: bool) -> list[StoredMapping]:
        walker = Walker(session, when, indirect=indirect)
        return [hop.mapping for direction in directions for hop in walker.step([start], direction)]

    if not trace.indirect and mappings(trace.when, indirect=True):
        yield Notice("ONLY_INDIRECT", f"{start.label} has only indirect edges; ask with `indirect: true`.")
    elif ever := mappings(ALL_TIME, indirect=trace.indirect):
        yield _elsewhere_in_time(trace.when, ever)
    elif any(
        hop.mapping.states_fields
        for each in directions
        for hop in DatasetWalker(session, ALL_TIME).step([start.dataset], each)
    ):
        yield Notice(
            "NO_LINEAGE",
            f"Its dataset has column lineage, but none that links {start.label} to a field {_side(directions)}.",
        )
    else:
        yield _only_failed(session, start.dataset, directions) or Notice(
            "NO_COLUMN_LINEAGE",
            f"No column lineage was ever sent that links {start.dataset.name.name} to a dataset {_side(directions)}.",
        )


def _only_failed(session: ReadSession, view: DatasetView, directions: list[Direction]) -> Notice | None:
    if Direction.BACKWARD in directions and has_only_failed_writes(session, view):
        return Notice(
            "ONLY_FAILED_RUNS", f"Every run that wrote {view.name.name} failed or was aborted, so none gives lineage."
        )
    return None


def _elsewhere_in_time(when: When, mappings: list[StoredMapping]) -> Notice:
    instants = [instant for each in mappings for instant in (each.runs.first_started, each.runs.last_ended)]
    span = f"between {format_instant(min(instants))} and {format_instant(max(instants))}"
    asked = "There is no current lineage" if when == NOW else "There is no lineage at the time asked for"
    return Notice("OUTSIDE_WINDOW", f"{asked}, but there is some that was stated {span}.")


def _side(directions: list[Direction]) -> str:
    return " or ".join("upstream" if each is Direction.BACKWARD else "downstream" for each in directions)
