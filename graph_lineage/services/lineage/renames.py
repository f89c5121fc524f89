"""A renamed dataset continues the old name's fields. What is written there afterwards is no part of the new name."""

from collections.abc import Iterable, Iterator

from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import ALL_TIME, At, When


def renames_of(
    session: ReadSession, views: Iterable[DatasetView], when: When, *, backward: bool
) -> dict[DatasetView, list[StoredMapping]]:
    """Backward, the renames to each dataset. Forward, those from it."""
    renamed = [view for view in views if view.renamed]
    found = writes(session, renamed, when, backward=backward) if renamed else {}
    return {
        view: [it for it in found[view].fields if it.renamed_from and (backward or it.renamed_from in view.members)]
        for view in renamed
    }


def reused_after(session: ReadSession, old: DatasetView, rename: StoredMapping, when: When) -> At | None:
    """The instant of the rename, if the old name has since been given lineage that it did not have then."""
    if not isinstance(when, At):
        return None
    instants = (rename.runs.first_stated, rename.runs.last_ended)
    renamed = max((each for each in instants if each <= when.instant), default=when.instant)
    in_force = writes(session, [old], when)[old].fields
    return At(renamed) if any(each.runs.first_stated > renamed for each in in_force) else None


def heirs(session: ReadSession, old: DatasetView, when: When) -> Iterator[tuple[DatasetView, At]]:
    """The datasets that once had this name, now in use again, each with the instant of its rename."""
    for rename in renames_of(session, [old], when, backward=False).get(old, ()):
        if then := reused_after(session, old, rename, when):
            yield session.datasets([rename.output])[rename.output], then


def inherited_field(session: ReadSession, view: DatasetView, name: str) -> FieldView | None:
    """The field, if an event named it in this dataset or in one that was renamed to it."""
    seen, waiting = {view}, [view]
    while waiting:
        named = waiting.pop()
        if known := named.known_field(name):
            return view.field(known.name)
        old_ids = [each.renamed_from for each in renames_of(session, [named], ALL_TIME, backward=True).get(named, ())]
        views = session.datasets(old_ids)
        waiting.extend({views[each] for each in old_ids} - seen)
        seen.update(waiting)
    return None
