"""An old name may be used again after a rename. What is written there afterwards is no part of the new name."""

from collections.abc import Iterator

from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timing import mappings_in_force
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import Effect, StoredMapping
from graph_lineage.model.time import At, When, instant_of


def reused_after(
    session: ReadSession, old: DatasetView, new: DatasetView, rename: StoredMapping, when: When
) -> At | None:
    """The instant of the rename, if the old name has since been given lineage that it did not have then."""
    if not isinstance(when, At):
        return None
    renamed = max((each for each in _instants(new, rename) if each <= when.instant), default=when.instant)
    in_force = mappings_in_force(session, [old], when)[old].fields
    return At(renamed) if any(min(_instants(old, each)) > renamed for each in in_force) else None


def heirs(session: ReadSession, old: DatasetView, when: When) -> Iterator[tuple[DatasetView, At]]:
    """The datasets that once had this name, now in use again, each with the instant of its rename."""
    if any(each.mapping.effect == Effect.RENAMED_AWAY for each in old.record.mappings.values()):
        for new, found in mappings_in_force(session, session.readers([old])[old], when).items():
            for rename in found.fields:
                if rename.mapping.renamed_from in old.members and (
                    then := reused_after(session, old, new, rename, when)
                ):
                    yield new, then


def _instants(view: DatasetView, stored: StoredMapping) -> list[int]:
    if not stored.mapping.defined:
        return [stored.runs.first_stated, stored.runs.last_ended]
    return [instant_of(stamp) for timeline in view.record.definitions.values() for stamp in timeline.get(stored.id, ())]
