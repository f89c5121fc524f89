"""A renamed dataset continues the old name's fields. What is written there afterwards is no part of the new name."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graph_lineage.graph.read_lineage import writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import ALL_TIME, At, When


class Inheritance(NamedTuple):
    """A dataset has the field edges that an earlier name had at an instant."""

    old: DatasetView
    then: At
    stated: frozenset[str]
    """But for these fields, in lower case: a rename on the way states lineage of its own for them."""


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


def _last_applied(session: ReadSession, rename: StoredMapping, when: At) -> At:
    runs = rename.runs
    if runs.last_ended <= when.instant:
        return At(runs.last_ended)

    def load(_: list[StoredMapping]) -> dict[StoredMapping, At]:
        if rename.defined:
            rows = session.read("read/defined_sql", ids=[rename.id])
            instants = [each for _, _, changes in rows for each in (changes or ())[::2]]
        else:
            rows = session.read(
                "read/applied_until", id=rename.id, instant=when.instant, horizon=when.instant + runs.longest
            )
            instants = [each for (each,) in rows]
        return {
            rename: At(max((it for it in (runs.first_stated, *instants) if it <= when.instant), default=when.instant))
        }

    return session.cached(("last applied", when), [rename], load)[rename]


def _lineage(session: ReadSession, view: DatasetView, when: At) -> set[tuple[str, At | None]]:
    """A rename that is repeated is the same mapping, yet brings another table."""
    in_force = writes(session, [view], when)[view].fields
    return {(each.id, _last_applied(session, each, when) if each.renamed_from else None) for each in in_force}


def reused_after(session: ReadSession, old: DatasetView, rename: StoredMapping, when: When, asked: When) -> At | None:
    """The last instant of the rename up to `when`, if the old name has other lineage at `asked` than it had then."""
    if not (isinstance(when, At) and isinstance(asked, At)):
        return None
    then = _last_applied(session, rename, when)
    return then if _lineage(session, old, then) != _lineage(session, old, asked) else None


def inheritances(session: ReadSession, rename: StoredMapping, when: When, asked: When) -> Iterator[Inheritance]:
    """Back through the names that have been used again. Each rename counts once, as names may be swapped in a ring."""
    seen, waiting = {rename}, [(rename, when, frozenset[str]())]
    while waiting:
        rename, when, stated = waiting.pop(0)
        old = session.datasets([rename.renamed_from])[rename.renamed_from]
        if rename.output not in old.members and (then := reused_after(session, old, rename, when, asked)):
            stated |= {each.casefold() for each in rename.targets}
            yield Inheritance(old, then, stated)
            earlier = [it for it in renames_of(session, [old], then, backward=True).get(old, ()) if it not in seen]
            seen.update(earlier)
            waiting += ((each, then, stated) for each in earlier)


def heirs(session: ReadSession, old: DatasetView, when: When, asked: When) -> Iterator[tuple[DatasetView, Inheritance]]:
    """The datasets that once had this name, now in use again."""
    if not isinstance(when, At):
        return
    seen, waiting = {old}, [old]
    while waiting:
        named = waiting.pop()
        # A rename in the middle of a chain may have ended since.
        for rename in renames_of(session, [named], ALL_TIME, backward=False).get(named, ()):
            new = session.datasets([rename.output])[rename.output]
            if rename in writes(session, [new], when)[new].fields:
                yield from ((new, each) for each in inheritances(session, rename, when, asked) if each.old is old)
            if new not in seen:
                seen.add(new)
                waiting.append(new)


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
