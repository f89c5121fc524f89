"""Grants that began, changed or ended."""

from collections.abc import Iterator

from graph_lineage.graph.read_history import Touched
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.grants import EVERY_FIELD, Grant
from graph_lineage.model.time import DAWN, Window
from graph_lineage.services.changes.change import Change, ChangeKind, oldest_name
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.lineage.wording import some_names


def grant_changes(scope: Scope) -> Iterator[Change]:
    """One for each role. The grants that a dataset is first seen with are no change."""
    views = scope.candidates(Touched.GRANTS)
    grants = scope.session.describer.load_grants(views, Window(max(DAWN, scope.window.start - 1), scope.window.end))
    for view in views:
        held = [each for each in grants[view] if each.since < each.until]
        ending, beginning = {(it.until, it.role): it for it in held}, {(it.since, it.role): it for it in held}
        for time, role in {*ending, *beginning}:
            old, new = ending.get((time, role)), beginning.get((time, role))
            if scope.holds(time) and time > view.first_seen and _describe(old) != _describe(new):
                yield _change(view, time, role, old, new)


def _change(view: DatasetView, time: int, role: str, old: Grant | None, new: Grant | None) -> Change:
    columns = _columns(view, old, new) if old and new else ()
    if old and new:
        where = f", for {some_names(each.name for each in columns)}" if columns else ""
        message = f"The grant of {role} on {view.name.name} changed{where}."
    else:
        message = f"The role {role} {'was given a' if new else 'lost its'} grant on {view.name.name}."
    subject, before, after = (oldest_name(view), role), _describe(old), _describe(new)
    return Change(
        ChangeKind.GRANT_CHANGED, time, subject, message, view, before=before, after=after, columns=columns, role=role
    )


def _columns(view: DatasetView, old: Grant, new: Grant) -> tuple[FieldView, ...]:
    """The fields that the role sees differently, if nothing else changed."""
    pairs = ((old.visible, new.visible), (old.masked, new.masked), (old.hidden, new.hidden))
    paths = {path for before, after in pairs for path in set(before) ^ set(after)}
    if EVERY_FIELD in paths or (old.capabilities, old.row_filtered) != (new.capabilities, new.row_filtered):
        return ()
    return tuple(dict.fromkeys(map(view.field, sorted(paths))))


def _describe(grant: Grant | None) -> str | None:
    if grant is None:
        return None
    paths = {"visible": grant.visible, "masked": grant.masked, "hidden": grant.hidden}
    parts = [", ".join(grant.capabilities) or "no capability", *["rows filtered"] * grant.row_filtered]
    return "; ".join([*parts, *(f"{word}: {', '.join(names)}" for word, names in paths.items() if names)])
