"""Keeps the relationships that hold for a time equal to what their timelines give, in the spans that changed."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from graph_lineage.graph.datetimes import interval_from, to_text, validity
from graph_lineage.graph.write.timeline import Timeline
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.names import identity
from graph_lineage.model.time import FOREVER
from graph_lineage.model.timelines import Interval, intervals_of, spliced
from graph_lineage.model.validity import Condition


class Fact(NamedTuple):
    """A relationship without its times."""

    kind: str
    """`write/create_<kind>` creates it."""
    start: str
    end: str
    properties: tuple[tuple[str, Any], ...] = ()
    needs: tuple[str, str, str] | None = None
    """The statement, id and name of a shared node at one of its ends."""


class Stored(NamedTuple):
    timeline: str
    fact: str
    interval: Interval
    type: str
    start: str
    end: str
    part: str | None


def state_fact(label: str, node_id: str, condition: Condition) -> Fact:
    state_id = identity("state", condition.value)
    return Fact(f"{label}_states", node_id, state_id, needs=("merge_states", state_id, condition.value))


class IntervalChanges:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._restated: dict[str, list[tuple[Interval, dict[str, list[Interval]]]]] = {}
        self._facts: dict[str, Fact] = {}
        self._asked: list[dict[str, str]] = []
        self.removed: list[Stored] = []
        self.added: list[tuple[Fact, Interval]] = []

    def follow(self, timeline: Timeline, facts_of: Callable[[Any], Iterable[Fact]]) -> list[Interval]:
        """Fold the timeline again, and give the spans that changed."""
        spans = timeline.refold()
        for span in spans:
            steps = [(instant, facts_of(state)) for instant, state in timeline.steps(span)]
            self.restate(timeline.id, span, intervals_of(steps, span.end), is_new=timeline.is_new)
        return spans

    def restate(
        self, timeline_id: str, span: Interval, holding: Mapping[Fact, list[Interval]], *, is_new: bool
    ) -> None:
        """Within the span, these are all the timeline's facts."""
        ids = {fact: identity(fact.kind, fact.start, fact.end, fact.properties) for fact in holding}
        self._facts.update((fact_id, fact) for fact, fact_id in ids.items())
        self._restated.setdefault(timeline_id, []).append((span, {ids[fact]: each for fact, each in holding.items()}))
        if not is_new:
            self._asked.append({"timeline": timeline_id, "since": to_text(span.start), "until": to_text(span.end)})

    def save(self) -> None:
        stored: dict[str, dict[str, dict[Interval, Stored]]] = {each: {} for each in self._restated}
        for timeline_id, fact_id, start, end, *rest in self._space.execute("read/intervals", rows=self._asked):
            found = Stored(timeline_id, fact_id, interval_from(start, end), *rest)
            stored[timeline_id].setdefault(fact_id, {})[found.interval] = found
        for timeline_id, restated in self._restated.items():
            for fact_id in set(stored[timeline_id]).union(*(holding for _, holding in restated)):
                old = stored[timeline_id].get(fact_id, {})
                new = list(old)
                for span, holding in restated:
                    new = spliced(new, span, holding.get(fact_id, ()))
                if old.keys() != set(new):
                    self._space.changed.add(timeline_id.partition(" ")[0])
                for interval in old.keys() - new:
                    self._remove(old[interval])
                for interval in set(new) - old.keys():
                    self._add(timeline_id, fact_id, interval)
        alike: dict[tuple[str, Interval], list[str]] = {}
        for each in self.removed:
            alike.setdefault((each.timeline, each.interval), []).append(each.fact)
        for (timeline_id, (start, end)), facts in alike.items():
            self._space.queue(
                "delete_intervals", timeline=timeline_id, since=to_text(start), until=to_text(end), facts=facts
            )

    def _remove(self, stored: Stored) -> None:
        self.removed.append(stored)
        if stored.type in ("GRANTED", "HAS_SCHEMA", "HAS_STATE", "TAGGED", "HAS_PROPERTY"):
            self._space.queue_once("delete_unused", stored.start if stored.type == "GRANTED" else stored.end)

    def _add(self, timeline_id: str, fact_id: str, interval: Interval) -> None:
        fact = self._facts[fact_id]
        self.added.append((fact, interval))
        if fact.needs:
            self._space.queue_once(fact.needs[0], fact.needs[1], name=fact.needs[2])
        kind = "saw" if fact.kind == "sees" and interval.end != FOREVER else fact.kind
        ends = {"source": fact.start, "target": fact.end, "since": interval.start, "until": interval.end}
        self._space.queue(
            f"create_{kind}", timeline=timeline_id, fact=fact_id, **ends, **validity(interval), **dict(fact.properties)
        )
