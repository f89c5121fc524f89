"""A dataset's schemas in order of time: those that events stated for it, and those that a rename brought to it."""

from bisect import insort
from collections.abc import Collection
from typing import NamedTuple

from graph_lineage.graph.read_history import History, history
from graph_lineage.graph.read_outcomes import completed_writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import ALL_TIME, DAWN, Window
from graph_lineage.services.lineage.renames import renames_of


class SchemaVersion(NamedTuple):
    start: int
    member: str
    """The id of the name that got it."""
    schema: str
    by_rename: bool = False


def schema_history(
    session: ReadSession, views: Collection[DatasetView], end: int
) -> dict[DatasetView, list[SchemaVersion]]:
    """Up to `end`, oldest first."""
    renames = {each.id: each for each in _renames_into(session, views)}
    named = session.datasets(ids := {name for it in renames.values() for name in (it.renamed_from, it.output)})
    wanted = {*views, *(named[each] for each in ids)}
    stated = history(session, History.SCHEMAS, wanted, end)
    found = {view: [SchemaVersion(it.start, it.member, it.content) for it in stated[view]] for view in wanted}
    # In order of time, since a schema may pass through several names.
    for instant, key in sorted((at, key) for key, it in renames.items() for at in _instants(session, it, end)):
        old, new = found[named[renames[key].renamed_from]], found[named[renames[key].output]]
        earlier = [it for it in old if it.start < instant]
        if earlier and all(it.start != instant for it in new):
            insort(new, SchemaVersion(instant, renames[key].output, earlier[-1].schema, by_rename=True))
    return found


def _renames_into(session: ReadSession, views: Collection[DatasetView]) -> set[StoredMapping]:
    """Also those into the old names, and so on."""
    found = set[StoredMapping]()
    while views:
        new = {it for each in renames_of(session, views, ALL_TIME, backward=True).values() for it in each} - found
        old = session.datasets(it.renamed_from for it in new)
        found, views = found | new, {old[it.renamed_from] for it in new}
    return found


def _instants(session: ReadSession, rename: StoredMapping, end: int) -> set[int]:
    """A definition that is repeated leaves no run, but the old name goes each time."""
    if not rename.defined:
        return {each.time for each in completed_writes(session, [rename], Window(DAWN, end), 1)}
    old = session.datasets([rename.renamed_from])[rename.renamed_from]
    first, last = rename.runs.first_started, rename.runs.last_ended
    drops = (each.start for each in history(session, History.DROPS, [old], end)[old])
    return {each for each in (first, last, *drops) if first <= each <= last and each < end}
