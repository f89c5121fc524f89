"""Which of the changes upstream is the likeliest cause. docs/changes.md outlines the rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush

from graph_lineage.services.changes.change import CONDITIONS, Change, ChangeKind
from graph_lineage.services.changes.column_types import widens
from graph_lineage.services.changes.upstream import Route
from graph_lineage.util.clock import DAY, HOUR

WEIGHTS = {
    ChangeKind.DATASET_DROPPED: 1.0,
    ChangeKind.SOURCE_DETACHED: 1.0,
    ChangeKind.FIELD_REMOVED: 1.0,
    ChangeKind.TYPE_CHANGED: 0.9,
    ChangeKind.RUN_FAILED: 0.85,
    ChangeKind.LINEAGE_CHANGED: 0.8,
    ChangeKind.SQL_CHANGED: 0.75,
    ChangeKind.VOLUME_CHANGED: 0.75,
    ChangeKind.OVERDUE: 0.7,
    ChangeKind.ASSERTION_FAILED: 0.7,
    ChangeKind.GRANT_CHANGED: 0.3,
    ChangeKind.FIELD_ADDED: 0.15,
}
"""The kinds that can be causes. An exposure changes no value."""
_BREAKING = {ChangeKind.DATASET_DROPPED, ChangeKind.SOURCE_DETACHED, ChangeKind.GRANT_CHANGED}
_MISSING = {ChangeKind.RUN_FAILED, ChangeKind.OVERDUE}
_LOGIC = {ChangeKind.LINEAGE_CHANGED, ChangeKind.SQL_CHANGED}
_SCHEMA = {ChangeKind.FIELD_REMOVED, ChangeKind.TYPE_CHANGED}
_DATA = {ChangeKind.VOLUME_CHANGED, ChangeKind.ASSERTION_FAILED}
_CAUSED_BY = {
    ChangeKind.RUN_FAILED: _BREAKING | _MISSING | _LOGIC | _SCHEMA | _DATA,
    ChangeKind.OVERDUE: _BREAKING | _MISSING | {ChangeKind.FIELD_REMOVED, ChangeKind.ASSERTION_FAILED},
    ChangeKind.VOLUME_CHANGED: _BREAKING | _MISSING | _LOGIC | _SCHEMA | {ChangeKind.VOLUME_CHANGED},
    ChangeKind.ASSERTION_FAILED: _BREAKING | _MISSING | _LOGIC | _SCHEMA | _DATA,
    ChangeKind.TYPE_CHANGED: _LOGIC | {ChangeKind.TYPE_CHANGED},
    ChangeKind.FIELD_REMOVED: {ChangeKind.FIELD_REMOVED},
    ChangeKind.FIELD_ADDED: {ChangeKind.FIELD_ADDED},
    ChangeKind.LINEAGE_CHANGED: {
        ChangeKind.SQL_CHANGED,
        ChangeKind.FIELD_ADDED,
        ChangeKind.FIELD_REMOVED,
        ChangeKind.DATASET_DROPPED,
    },
    ChangeKind.DATASET_DROPPED: {ChangeKind.DATASET_DROPPED, ChangeKind.SOURCE_DETACHED},
}
EFFECT_WITHIN = 2 * DAY
RESOLVED_AT_ONCE = HOUR


@dataclass(eq=False, slots=True)
class Candidate:
    change: Change
    route: Route
    effect_of: list["Candidate"] = field(default_factory=list)
    effects: list["Candidate"] = field(default_factory=list)
    is_propagated: bool = False
    """It only passes on what happened upstream, so it explains nothing that its own cause does not."""

    @property
    def is_harmless(self) -> bool:
        """A wider type, a grant that is new, the drop of a scratch table, or a fault that a retry put right."""
        change = self.change
        if change.kind is ChangeKind.TYPE_CHANGED:
            return widens(change.before or "", change.after or "")
        if change.kind is ChangeKind.DATASET_DROPPED:
            return change.count > 2
        if change.kind is ChangeKind.GRANT_CHANGED:
            return change.before is None
        retried = change.kind in _MISSING and change.count <= 2
        return retried and change.ended is not None and change.ended - change.time < RESOLVED_AT_ONCE


def ranked(
    candidates: Sequence[Candidate], reaches: Callable[[Candidate, Candidate], bool], since: int
) -> list[Candidate]:
    """Likeliest first, and none before a cause of its own. `reaches` says whether lineage leads from one to another."""
    onsets = _onsets(candidates, reaches)
    by_time = sorted(candidates, key=lambda it: (onsets[it], -it.route.depth, _tie(it)))
    for place, effect in enumerate(by_time):
        # Only an earlier entry can be a cause, so causes form no cycle.
        for cause in by_time[:place] if effect.change.kind in _CAUSED_BY else ():
            if _may_explain(cause, effect.change) and reaches(cause, effect):
                effect.effect_of.append(cause)
                cause.effects.append(effect)
                effect.is_propagated |= effect.change.kind in (cause.change.kind, ChangeKind.OVERDUE)
    scores: dict[Candidate, float] = {}
    for each in reversed(by_time):  # A light cause must not hold back a weighty effect.
        scores[each] = max([_score(each, since), *(scores[effect] for effect in each.effects)])
    keys = {it: (-scores[it], place) for place, it in enumerate(by_time)}
    causes_left = {it: len(it.effect_of) for it in by_time}
    ready = [keys[it] for it in by_time if not it.effect_of]
    heapify(ready)
    found = []
    while ready:
        found.append(by_time[heappop(ready)[1]])
        for effect in found[-1].effects:
            causes_left[effect] -= 1
            if not causes_left[effect]:
                heappush(ready, keys[effect])
    return found


def _onsets(candidates: Sequence[Candidate], reaches: Callable[[Candidate, Candidate], bool]) -> dict[Candidate, int]:
    """A missing write has effects from when it was due, well before its deadline. Its own causes may lie between."""
    onsets = {it: it.change.time if it.change.due is None else it.change.due for it in candidates}
    for late in sorted((it for it in candidates if it.change.due is not None), key=lambda it: -it.route.depth):
        between = (it for it in candidates if onsets[late] < onsets[it] <= late.change.time)
        causes = [onsets[it] for it in between if _may_explain(it, late.change) and reaches(it, late)]
        onsets[late] = max(causes, default=onsets[late])
    return onsets


_FIRST_OF_AN_INSTANT = (
    ChangeKind.SOURCE_DETACHED,
    ChangeKind.DATASET_DROPPED,
    ChangeKind.SQL_CHANGED,
    ChangeKind.LINEAGE_CHANGED,
    *WEIGHTS,
)


def _tie(candidate: Candidate) -> tuple[int, str]:
    return _FIRST_OF_AN_INSTANT.index(candidate.change.kind), candidate.change.id


def _may_explain(candidate: Candidate, effect: Change) -> bool:
    cause = candidate.change
    is_slight = candidate.is_harmless or candidate.is_propagated
    if cause.kind not in _CAUSED_BY[effect.kind] or (is_slight and cause.kind is not effect.kind):
        return False
    if cause.kind in CONDITIONS:  # A job downstream may read the bad rows a little after they were replaced.
        grace = 0 if candidate.is_harmless else RESOLVED_AT_ONCE
        return cause.ended is None or effect.time <= cause.ended + grace
    return effect.time - cause.time <= EFFECT_WITHIN


def _score(candidate: Candidate, since: int) -> float:
    change, route = candidate.change, candidate.route
    factors = (
        (0.3, candidate.is_harmless),
        (0.5, candidate.is_propagated),
        (0.5, change.time < since),
        (0.7, not route.certain and bool(change.fields)),
        (0.8, not route.direct and bool(change.fields)),
        (0.8, change.ended is not None),
        # New SQL and the new lineage that it gives are one event, and neither is evidence for the other.
        (1.3, any(it.change.time > change.time or it.change.kind not in _LOGIC for it in candidate.effects)),
    )
    score = WEIGHTS[change.kind]
    for factor, applies in factors:
        score *= factor if applies else 1
    return score
