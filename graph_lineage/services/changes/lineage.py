"""Writes that take other inputs, other keys, or other sources for a field, and definitions with other SQL."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from graph_lineage.graph.read_history import (
    History,
    StoredEdge,
    StoredInterval,
    Touched,
    definition_sql,
    history,
    mapping_edges,
)
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.validity import Flag
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.sql import Restatement, sql_change
from graph_lineage.services.changes.sql_text import tokens_of, without_run_values
from graph_lineage.services.lineage.wording import some_names


class Transition(NamedTuple):
    """The ids of the mappings in force before an instant, and from it."""

    began: StoredInterval
    before: frozenset[str]
    after: frozenset[str]


def transitions(intervals: Iterable[StoredInterval]) -> Iterator[Transition]:
    """Of one part of one dataset's lineage, oldest first.

    The first lineage is no change. Nor is a mapping that comes back, as after a TRUNCATE or beside its siblings.
    """
    held: list[StoredInterval] = []
    seen: set[str] = set()
    for start, beginning in groupby((it for it in intervals if it.start < it.end), lambda it: it.start):
        new = list(beginning)
        # Across a time with no lineage, compare with what was in force last.
        reach = min(start, max((each.end for each in held), default=start))
        before = frozenset(each.content for each in held if each.end >= reach)
        held = [each for each in held if each.end > start] + new
        after = frozenset(each.content for each in held)
        returns = after <= seen and (before <= after or after <= before)
        if before and not returns:
            yield Transition(new[0], before, after)
        seen |= after


def lineage_changes(scope: Scope) -> Iterator[Change]:
    session, views = scope.session, scope.candidates(Touched.LINEAGE)
    intervals = history(session, History.LINEAGE, views, scope.window.end)
    steps = [
        (view, step)
        for view in views
        for part in (Flag.FIELDS, Flag.INPUTS)
        for step in transitions(each for each in intervals[view] if each.part == part)
        if scope.holds(step.began.start)
    ]
    mappings = session.find_mappings({each for _, step in steps for each in step.before | step.after})
    steps = [(view, step) for view, step in steps if all(each in mappings for each in step.before | step.after)]
    of_fields = [(view, step) for view, step in steps if step.began.part == Flag.FIELDS]
    of_inputs = [(view, step) for view, step in steps if step.began.part == Flag.INPUTS]
    session.jobs(job for _, step in steps if (job := mappings[step.began.content].job))
    if ChangeKind.SQL_CHANGED in scope.kinds:
        yield from _redefinitions(scope, steps, mappings)
    if ChangeKind.LINEAGE_CHANGED not in scope.kinds:
        return
    edges = mapping_edges(session, {each for _, step in of_fields for each in step.before | step.after})
    explained: dict[tuple[DatasetView, int], set[DatasetView]] = {}
    for view, step in of_fields:
        sides = [[edge for each in side for edge in edges[each]] for side in (step.before, step.after)]
        # A table that was created empty gets its first lineage now.
        if sides[0] and any(mappings[each].states_fields for each in step.after):
            yield from _field_changes(scope, view, step, mappings, *sides)
            explained[view, step.began.start] = {edge.source.dataset for side in sides for edge in side}
    for view, step in of_inputs:
        yield from _input_changes(scope, view, step, mappings, explained.get((view, step.began.start), ()))


def _sources(view: DatasetView, edges: Iterable[StoredEdge]) -> dict[FieldView | None, dict[FieldView, set[str]]]:
    """By target, how each source bears on it. The keys of the whole write are under None."""
    found: dict[FieldView | None, dict[FieldView, set[str]]] = {}
    for source, target, kinds, descriptions, masking in edges:
        ways = found.setdefault(view.field(target) if target else None, {}).setdefault(source, set())
        ways.update(kinds, (without_run_values(it) for it in descriptions if it), ["masked"] * masking)
    return found


def _describe(sources: Mapping[FieldView, set[str]]) -> str | None:
    parts = (f"{field.label} ({', '.join(sorted(ways))})" if ways else field.label for field, ways in sources.items())
    return ", ".join(sorted(parts)) or None


def _compared(sources: Mapping[FieldView, set[str]]) -> set[tuple[str, str, frozenset[str]]]:
    """A temporary table that is named after its run is the same source each time."""
    return {(it.dataset.name.namespace, without_run_values(it.label), frozenset(ways)) for it, ways in sources.items()}


def _field_changes(
    scope: Scope,
    view: DatasetView,
    step: Transition,
    mappings: Mapping[str, StoredMapping],
    old_edges: list[StoredEdge],
    new_edges: list[StoredEdge],
) -> Iterator[Change]:
    before, after, time = _sources(view, old_edges), _sources(view, new_edges), step.began.start
    named = {view.field(name) for each in step.before for name in mappings[each].targets}
    earlier = min(time - 1, *(mappings[each].runs.first_stated for each in step.before))
    for field in {*before, *after}:
        old, new = before.get(field, {}), after.get(field, {})
        if _compared(old) == _compared(new):
            continue
        # The lineage of a field that came or went is part of that change of the schema.
        if field and not (old or field in named or field.key in scope.session.describer.columns(view, earlier)):
            continue
        if field and not new and (listed := scope.session.describer.columns(view, time)) and field.key not in listed:
            continue
        gained, lost = ([it.label for it in ours if it not in theirs] for ours, theirs in ((new, old), (old, new)))
        what = field.label if field else f"The rows of {view.name.name}"
        verbs = ("comes from", "is derived") if field else ("depend on", "are chosen")
        yield Change(
            ChangeKind.LINEAGE_CHANGED,
            time,
            (step.began.member, "field", field.key if field else ""),
            f"{what} {_difference(verbs[0], gained, lost, also=bool(old)) or f'{verbs[1]} in another way'}.",
            view,
            field,
            mappings[step.began.content].job,
            before=_describe(old),
            after=_describe(new),
        )


def _difference(verb: str, gained: Collection[str], lost: Collection[str], *, also: bool = True) -> str:
    if gained and lost:
        return f"now {verb} {some_names(gained)} instead of {some_names(lost)}"
    if gained:
        return f"now {'also ' * also}{verb} {some_names(gained)}"
    return f"no longer {verb} {some_names(lost)}" if lost else ""


def _input_changes(
    scope: Scope,
    view: DatasetView,
    step: Transition,
    mappings: Mapping[str, StoredMapping],
    explained: Collection[DatasetView],
) -> Iterator[Change]:
    """`explained`: the inputs whose fields' edges already show what changed."""
    views = scope.session.datasets(it for each in step.before | step.after for it in mappings[each].inputs)
    old, new = (
        {
            (views[it].name.namespace, without_run_values(views[it].name.name)): views[it]
            for each in side
            for it in mappings[each].inputs
        }
        for side in (step.before, step.after)
    )
    gained, lost = (
        [it.name.name for key, it in ours.items() if key not in theirs and it not in explained]
        for ours, theirs in ((new, old), (old, new))
    )
    if old and new and (gained or lost):
        before, after = (", ".join(sorted(it.name.name for it in side.values())) for side in (old, new))
        message = f"{view.name.name} {_difference('comes from', gained, lost)}."
        job, subject = mappings[step.began.content].job, (step.began.member, "inputs")
        yield Change(
            ChangeKind.LINEAGE_CHANGED, step.began.start, subject, message, view, job=job, before=before, after=after
        )


def _redefinitions(
    scope: Scope, steps: list[tuple[DatasetView, Transition]], mappings: Mapping[str, StoredMapping]
) -> Iterator[Change]:
    pairs = {
        (view, step.began.start, mappings[new].job): (mappings[old], mappings[new])
        for view, step in steps
        for new in sorted(step.after - step.before)
        for old in sorted(step.before - step.after)
        if all(it.defined and it.has_sql and it.job == mappings[new].job for it in (mappings[old], mappings[new]))
    }
    texts = definition_sql(scope.session, {each.id for pair in pairs.values() for each in pair})
    for (view, time, job), (old, new) in pairs.items():
        before, after = texts.get(old.id, ""), texts.get(new.id, "")
        if tokens_of(before, of_run=False) != tokens_of(after, of_run=False):
            yield sql_change(scope, Restatement(view, new.output, time, job, "", before, after))
