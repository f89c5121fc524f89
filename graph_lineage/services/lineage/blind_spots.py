"""The places where the truth may go on without an answer. An origin or an end is none."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from graph_lineage.graph.read_blind_spots import absent_fields, blind_spot_candidates
from graph_lineage.graph.read_lineage import has_any, writes
from graph_lineage.graph.read_staging import layers
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import FOREVER, When
from graph_lineage.services.lineage.crossed_gaps import Visited, by_dataset, gaps_downstream, gaps_upstream, time_of
from graph_lineage.services.lineage.failed_writes import failed_writes
from graph_lineage.services.lineage.gaps import Cause, Gap, by_write, gaps_into
from graph_lineage.services.lineage.likely_aliases import likely_aliases
from graph_lineage.services.lineage.nodes import Hop, plain
from graph_lineage.services.lineage.untraced_outputs import untraced_outputs
from graph_lineage.services.lineage.walker import Direction, Walker
from graph_lineage.services.lineage.wording import (
    alias_message,
    failure_message,
    gap_message,
    silence_message,
    writer_name,
)

MOST_JOBS = 10
"""Of one kind at one dataset or field. Where each statement is a job, there may be thousands."""


class BlindSpotKind(Enum):
    NO_COLUMN_LINEAGE = "NO_COLUMN_LINEAGE"
    SQL_NOT_READ = "SQL_NOT_READ"
    APPROXIMATE = "APPROXIMATE"
    FIELD_REMOVED = "FIELD_REMOVED"
    ONLY_FAILED_RUNS = "ONLY_FAILED_RUNS"
    LIKELY_ALIAS = "LIKELY_ALIAS"
    NO_GRANTS = "NO_GRANTS"


class BlindSpot(NamedTuple):
    kind: BlindSpotKind
    dataset: DatasetView
    message: str
    field: FieldView | None = None
    job: str = ""
    """Its id. Empty where no job is to blame, or a dataset's own definition is."""
    sources: tuple[DatasetView, ...] = ()
    """Where the data that it hides may come from, as far as that is known."""


def blind_spots(session: ReadSession, walker: Walker, *, skipping: Collection[FieldView] = ()) -> list[BlindSpot]:
    """Next to the fields that the walker has stepped from, in the directions that it took."""
    when, indirect, found, gaps = walker.when, walker.links.indirect, list[BlindSpot](), list[Gap]()
    for direction in (Direction.BACKWARD, Direction.FORWARD):
        backward = direction is Direction.BACKWARD
        visited = by_dataset(it for it in walker.visited(direction) if not skipping or plain(it) not in skipping)
        if visited := _worth_a_look(session, visited, when, backward):
            for gap, fields in (gaps_upstream if backward else gaps_downstream)(session, visited, when):
                if any(gap.hides(field, backward=backward, indirect=indirect) for field in fields):
                    gaps.append(gap)
            found += _removed_fields(session, visited, when, walker.taken)
            found += (spot for _, spot in dead_ends(session, {view for view, _ in visited}, when, direction))
    found += spots_of_gaps(session, gaps)
    guesses = (hop.mapping for hop in walker.taken if hop.flow.approximate)
    return in_order([*found, *approximate_writes(session, [*walker.approximate(), *guesses])])


def dataset_blind_spots(
    session: ReadSession, visited: dict[Direction, set[DatasetView]], crossed: Iterable[StoredMapping], when: When
) -> list[BlindSpot]:
    """A dataset trace needs no column lineage, so SQL that was not read matters only where no input is listed."""
    found = [spot for direction, views in visited.items() for _, spot in dead_ends(session, views, when, direction)]
    upstream = visited.get(Direction.BACKWARD, ())
    counting = writes(session, upstream, when)
    into = [(view, each) for view in upstream for each in counting[view].inputs]
    unread = {view for view, each in into if each.unread and not each.has_inputs}
    gaps = gaps_into(session, unread, when)
    found += spots_of_gaps(session, (gap for view in unread for gap in gaps[view] if gap.source is None))
    if has_any(session, "approximate"):
        found += approximate_writes(session, [it for it in (*crossed, *(each for _, each in into)) if it.approximate])
    return in_order(found)


def _worth_a_look(session: ReadSession, visited: Visited, when: When, backward: bool) -> Visited:
    """Leaves out the datasets where nothing can be missing. Versions of staging tables and virtual tables all stay."""
    views = [view for view, _ in visited]
    unsure, virtual = blind_spot_candidates(session, views, when, backward=backward), layers(session, views)
    return {
        (view, instant): fields
        for (view, instant), fields in visited.items()
        if unsure[view] or any(virtual[view]) or instant is not None
    }


def spots_of_gaps(session: ReadSession, gaps: Iterable[Gap]) -> Iterator[BlindSpot]:
    alike = by_write(gaps)
    session.jobs(job for _, _, job in alike if job)
    for (unread, output, job), group in alike.items():
        kind = BlindSpotKind.SQL_NOT_READ if unread else BlindSpotKind.NO_COLUMN_LINEAGE
        left_out = {gap.left_out if gap.cause is Cause.FIELDS_LEFT_OUT else None for gap in group}
        fields = (left_out.pop() if len(left_out) == 1 else None) or ()
        field = next(iter(fields)) if len(fields) == 1 else None
        message = gap_message(writer_name(session, job, output), group)
        yield BlindSpot(kind, output, message, field, job, _by_name(gap.source for gap in group))


def _by_name(views: Iterable[DatasetView | None]) -> tuple[DatasetView, ...]:
    return tuple(sorted({view for view in views if view}, key=lambda view: view.name))


def approximate_writes(session: ReadSession, mappings: list[StoredMapping]) -> Iterator[BlindSpot]:
    views = session.datasets(each.output for each in mappings)
    session.jobs(each.job for each in mappings if each.job)
    for view, job in dict.fromkeys((views[each.output], each.job) for each in mappings):
        message = (
            f"{writer_name(session, job, view)} has approximate lineage for {view.name.name}: edges may be missing."
        )
        yield BlindSpot(BlindSpotKind.APPROXIMATE, view, message, job=job)


def _removed_fields(session: ReadSession, visited: Visited, when: When, hops: list[Hop]) -> Iterator[BlindSpot]:
    """A field that no schema ever had counts only if it was last read before the schema came."""
    by_time: defaultdict[When, list[tuple[DatasetView, list[FieldView]]]] = defaultdict(list)
    for (view, instant), fields in visited.items():
        by_time[time_of(instant, when)].append((view, fields))
    gone: dict[FieldView, int] = {}
    for then, places in by_time.items():
        absent = absent_fields(session, (view for view, _ in places), then)
        for view, fields in places:
            keys, removed, since = absent[view]
            gone.update((it, FOREVER if it.key in removed else since) for it in fields if keys and it.key in keys)
    readers = {
        (field, hop.mapping): None
        for hop in (hops if gone else ())
        if not (hop.guessed or hop.mapping.renamed_from)
        for field in (plain(hop.near), plain(hop.far))
        if field in gone and _is_source(field, hop) and hop.mapping.runs.last_ended < gone[field]
    }
    outputs = session.datasets(mapping.output for _, mapping in readers)
    session.jobs(mapping.job for _, mapping in readers if mapping.job)
    for field, mapping in readers:
        writer = writer_name(session, mapping.job, outputs[mapping.output])
        message = f"{writer} reads {field.name}, which {field.dataset.name.name} no longer has."
        yield BlindSpot(BlindSpotKind.FIELD_REMOVED, field.dataset, message, field, mapping.job)


def _is_source(field: FieldView, hop: Hop) -> bool:
    view = field.dataset
    return hop.flow.dataset.id in view.members and view.field(hop.flow.field) is field


def dead_ends(
    session: ReadSession, views: Collection[DatasetView], when: When, direction: Direction
) -> Iterator[tuple[DatasetView, BlindSpot]]:
    """Where dataset lineage stops too, though the data may not. Each with the one of these that lies next to it."""
    backward = direction is Direction.BACKWARD
    failed = failed_writes(session, views, when, backward=backward)
    session.jobs(job for each in failed for job in each.jobs)
    for near, output, jobs in failed:
        for job in jobs:
            message = failure_message(writer_name(session, job, output), output)
            read = () if backward else (near,)
            yield near, BlindSpot(BlindSpotKind.ONLY_FAILED_RUNS, output, message, job=job, sources=read)
    for near, (mapping, output, sources) in untraced_outputs(session, views, when, backward=backward):
        kind = BlindSpotKind.SQL_NOT_READ if mapping.unread else BlindSpotKind.NO_COLUMN_LINEAGE
        message = silence_message(writer_name(session, mapping.job, output), output, sources, mapping.unread)
        yield near, BlindSpot(kind, output, message, job=mapping.job, sources=_by_name(sources))
    if backward:
        counting = writes(session, views, when)
        views = [view for view in views if not any(counting[view])]
    pairs = likely_aliases(session, views, when)
    for view in views:
        for unwritten, written in pairs[view]:
            if view is (unwritten if backward else written):
                message = alias_message(unwritten, written)
                yield view, BlindSpot(BlindSpotKind.LIKELY_ALIAS, unwritten, message, sources=(written,))


def in_order(spots: Iterable[BlindSpot]) -> list[BlindSpot]:
    """Each once: by kind, dataset, field and job."""
    alike: defaultdict[tuple[int, DatasetView, FieldView | None], dict[str, BlindSpot]] = defaultdict(dict)
    kinds = list(BlindSpotKind)
    for spot in sorted(spots, key=lambda it: (it.message, it.job), reverse=True):
        by_job = alike[kinds.index(spot.kind), spot.dataset, spot.field]
        same = by_job.get(spot.job)
        by_job[spot.job] = spot._replace(sources=_by_name((*same.sources, *spot.sources))) if same else spot
    found = []
    for key in sorted(alike, key=lambda it: (it[0], it[1].name, it[2].name if it[2] else "")):
        group = sorted(alike[key].values(), key=lambda it: (it.message, it.job))
        found += group[:MOST_JOBS]
        if more := len(group[MOST_JOBS:]):
            found[-1] = found[-1]._replace(message=f"{found[-1].message} The same holds for {more} more of its jobs.")
    return found
