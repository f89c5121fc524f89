"""Where a change may break or expose more than a check can see, beyond the blind spots of its traces and audits."""

from collections.abc import Collection, Iterator

from graph_lineage.graph.read_blind_spots import jobs_without_outputs, kept_apart, same_name_datasets
from graph_lineage.graph.read_catalog import list_roles
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.systems import table_name
from graph_lineage.model.time import FOREVER, NOW
from graph_lineage.services.check.comparison import Comparison, in_force
from graph_lineage.services.check.sql_reader import SqlReader
from graph_lineage.services.lineage.blind_spots import (
    BlindSpot,
    BlindSpotKind,
    approximate_writes,
    dead_ends,
    spots_of_gaps,
)
from graph_lineage.services.lineage.gaps import gaps_from, gaps_into
from graph_lineage.services.lineage.walker import Direction
from graph_lineage.services.lineage.wording import some_names, writer_name

_WITHOUT_LINEAGE = (BlindSpotKind.NO_COLUMN_LINEAGE, BlindSpotKind.SQL_NOT_READ)


def of_new_writes(change: Comparison) -> Iterator[BlindSpot]:
    """What the change itself leaves unsaid."""
    session = change.after
    gaps = gaps_into(session, change.changed, NOW)
    new = {mapping for view in change.changed for mapping in change.new_writes(view)}
    yield from spots_of_gaps(session, (gap for view in change.changed for gap in gaps[view] if gap.mapping in new))
    yield from approximate_writes(session, [each for each in new if each.approximate])
    yield from (spot for _, spot in dead_ends(session, change.changed, NOW, Direction.FORWARD))
    # An output to which none of its job's inputs is left has no write in force, so it is found by its job.
    jobs = {each.job for each in new}
    upstream = (spot for _, spot in dead_ends(session, change.changed, NOW, Direction.BACKWARD))
    yield from (spot for spot in upstream if spot.kind in _WITHOUT_LINEAGE and spot.job in jobs)


def of_unseen_readers(change: Comparison, narrowed: Collection[DatasetView]) -> Iterator[BlindSpot]:
    """Of the datasets that lose fields: the jobs that read one and do not say which fields."""
    session = change.after
    gaps = gaps_from(session, narrowed, NOW)
    unsure = (gap for view in narrowed for gap in gaps[view] if gap.left_out is None or gap.keys)
    yield from spots_of_gaps(session, unsure)
    for view, job in jobs_without_outputs(session, narrowed):
        reader = writer_name(session, job, view)
        message = f"{reader} reads {view.name.name} and writes nothing, so the columns that it needs are unknown."
        yield BlindSpot(BlindSpotKind.NO_COLUMN_LINEAGE, view, message, job=job)


def of_added_fields(change: Comparison, sql: SqlReader, added: Collection[FieldView]) -> Iterator[BlindSpot]:
    """A `*` passes a new column on when it next runs. Until an event says so, no audit follows it there."""
    session = change.after
    if not added or not any(list_roles(session, FOREVER).values()):
        return
    sql.load(readers := in_force(session, {field.dataset for field in added}, backward=False))
    outputs = session.datasets(each.output for each in readers)
    for mapping in readers:
        output = outputs[mapping.output]
        if "*" not in sql.sql(mapping) or (output in change.changed and mapping in change.new_writes(output)):
            continue
        if (reading := sql.read(mapping, {})) and (taken := reading.uses.intersection(added)):
            message = (
                f"{writer_name(session, mapping.job, output)} would take {some_names(it.label for it in taken)} into "
                f"{output.name.name} with a *, and is not part of the change. Who could read it there is not judged."
            )
            yield BlindSpot(BlindSpotKind.APPROXIMATE, output, message, job=mapping.job)


def of_new_datasets(change: Comparison) -> Iterator[BlindSpot]:
    """Under a mistyped namespace, a change touches nothing that is stored."""
    session = change.after
    new = [view for view in change.changed if not change.earlier(view)]
    found = same_name_datasets(session, [table_name(view.name) for view in new], NOW)
    for view in new:
        ids = [each for side in found[table_name(view.name)] for each in side]
        others = dict.fromkeys(map(session.datasets(ids).__getitem__, ids))
        pairs = [(view, it) for it in others if change.earlier(it) and _may_be_one(view, it)]
        apart = kept_apart(session, pairs)
        if names := [f"{pair[1].name.name} (in {pair[1].name.namespace})" for pair in pairs if pair not in apart]:
            message = (
                f"{view.name.name} (in {view.name.namespace}) is new to the graph, which has {some_names(names)}. "
                "If that is meant, its readers were not checked: use its namespace and name."
            )
            yield BlindSpot(BlindSpotKind.LIKELY_ALIAS, view, message)


def _may_be_one(one: DatasetView, other: DatasetView) -> bool:
    """The names agree from the schema on, as between a development database and the real one."""
    ends = [view.name.name.casefold().split(".")[-2:] for view in (one, other)]
    return all(a == b for a, b in zip(*map(reversed, ends), strict=False))
