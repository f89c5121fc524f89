"""The timelines that one batch touches, read and written many at a time."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from graph_lineage.graph.engine import Execute
from graph_lineage.graph.write.timeline import PageRow, Steps, Timeline
from graph_lineage.model.statements import LaneName, Topic
from graph_lineage.model.time import FOREVER
from graph_lineage.model.timelines import LAST_INSTANT, Entry, Interval, Rule
from graph_lineage.model.validity import Kind
from graph_lineage.model.validity.descriptions import Described, Extend, Latest, latest_rule, schema_rule, tags_rule
from graph_lineage.model.validity.lanes import Lane, lane_rule
from graph_lineage.model.validity.lifecycle import Lifecycle, lifecycle_rule
from graph_lineage.util.memo import Memo

_ENTRY_BYTES = 400
_EMPTY = PageRow()


class TimelineStore:
    def __init__(self, execute: Execute, last_pages: Memo[str, PageRow], extend: Extend) -> None:
        self._execute, self._last_pages, self._extend = execute, last_pages, extend
        self._timelines: dict[str, Timeline] = {}
        self._pending: dict[tuple[Timeline, Entry], bool] = {}
        self._with_changes: set[Timeline] = set()
        self.new_owners: set[str] = set()
        """They have no timeline yet, so there is nothing to read."""
        self.retired: list[str] = []
        """The timelines that were merged into others."""

    def get(self, owner: str, name: str) -> Timeline:
        timeline = self._timelines.get(f"{owner} {name}")
        if timeline is None:
            timeline = Timeline(
                owner, name, *self._rule_of(name), lambda timeline, instant: self.fetch([(timeline, instant)])
            )
            self._timelines[timeline.id] = timeline
            if timeline.topic == Topic.LANE:
                timeline.barriers = self._barriers(owner, LaneName.parse(name))
        return timeline

    def _rule_of(self, name: str) -> tuple[Rule[Any], type]:
        """With the type of its states."""
        match name.partition("/")[0]:
            case Topic.LANE:
                return partial(lane_rule, LaneName.parse(name).key), Lane
            case Topic.LIFECYCLE:
                return lifecycle_rule, Lifecycle
            case Topic.SCHEMA:
                return partial(schema_rule, self._extend), Described
            case Topic.TAGS | Topic.ROLES as topic:
                return partial(tags_rule, roles=topic == Topic.ROLES), Described
            case Topic.ENDINGS | Topic.TRUNCATIONS | Topic.DECLARATIONS | Topic.SCRIPTS | Topic.ARRIVALS:
                return lambda state, *_: state, Latest  # Only their entries are read.
        return latest_rule, Latest

    def _barriers(self, owner: str, lane: LaneName) -> list[Timeline]:
        barriers = [self.get(owner, Topic.ENDINGS)]
        if lane.kind == Kind.RAN:
            barriers.append(self.get(owner, Topic.TRUNCATIONS))
        elif lane.job and not lane.renamed_from:
            # A JobEvent lists all the job's outputs, so it ends whatever the job declared before.
            barriers.append(self.get(lane.job, Topic.DECLARATIONS))
        return barriers

    def of_topics(self, *topics: str) -> list[Timeline]:
        return [each for each in self._timelines.values() if each.topic in topics]

    def set(self, owner: str, name: str, entry: Entry, present: bool = True) -> None:
        """Takes effect with `apply`."""
        self._pending[self.get(owner, name), entry] = present

    def apply(self) -> None:
        pending, self._pending = self._pending, {}
        self.fetch((timeline, entry.instant) for timeline, entry in pending)
        for (timeline, entry), present in pending.items():
            timeline.set(entry, present)

    def fetch(self, wanted: Iterable[tuple[Timeline, int]]) -> None:
        """The pages that hold these instants. Most are last pages, which are found by their id."""
        missing = list(wanted)
        timelines = {each for timeline, _ in missing for each in (timeline, *timeline.barriers)}
        self._fetch_last_pages([each for each in timelines if not each.holds(LAST_INSTANT)])
        while missing := [(timeline, instant) for timeline, instant in missing if not timeline.holds(instant)]:
            rows = [{"timeline": timeline.id, "instant": instant} for timeline, instant in dict(missing).items()]
            found = self._execute("read/pages_at", rows=rows)
            if len(found) < len(rows):
                raise KeyError("the graph lacks a page of a timeline")
            for timeline_id, *row in found:
                self._timelines[timeline_id].add_page(PageRow(*row))

    def _fetch_last_pages(self, timelines: list[Timeline]) -> None:
        known = {
            each.id: _EMPTY if each.owner in self.new_owners else self._last_pages.get(each.id) for each in timelines
        }
        rows = self._execute("read/last_pages", ids=[each for each, row in known.items() if row is None])
        known.update((timeline_id, PageRow(*row)) for timeline_id, *row in rows)
        for timeline in timelines:
            row = known[timeline.id] or _EMPTY
            timeline.add_page(row)
            timeline.is_new = row is _EMPTY
            self._remember(timeline.id, row)

    def _remember(self, timeline_id: str, row: PageRow) -> None:
        self._last_pages.put(timeline_id, row, _ENTRY_BYTES + len(row.entries))

    def steps(self, owner: str, name: str, span: Interval) -> Steps:
        """For all time, this reads only the pages in which something changes."""
        timeline = self.get(owner, name)
        if span != Interval():
            return timeline.steps(span)
        if owner not in self.new_owners and timeline not in self._with_changes:
            self._with_changes.add(timeline)
            for row in self._execute("read/changing_pages", timeline=timeline.id):
                timeline.add_page(PageRow(*row))
        return timeline.loaded_steps()

    def all_of(self, owners: Iterable[str]) -> list[Timeline]:
        """Every stored timeline of these owners, whole."""
        found = {}
        for timeline_id, *row in self._execute("read/owned_pages", ids=list(set(owners) - self.new_owners)):
            timeline = found[timeline_id] = self.get(*timeline_id.split(" "))
            timeline.add_page(PageRow(*row))
        return list(found.values())

    def retire(self, owners: Iterable[str]) -> None:
        """Delete their timelines, which `all_of` has read. They may own others later."""
        stored = set(owners) - self.new_owners
        for timeline in (each for each in self._timelines.values() if each.owner in stored):
            self.retired.append(timeline.id)
            self._last_pages.discard(timeline.id)
        self._execute("write/delete_pages", ids=list(stored))

    def save(self) -> None:
        rows: dict[bool, list[dict[str, object]]] = {True: [], False: []}
        for timeline in list(self._timelines.values()):
            for row, is_new, changes in timeline.changed_pages():
                place = {"id": timeline.page_id(row.until), "timeline": timeline.id}
                rows[is_new].append({**place, **row._asdict(), "changes": timeline.id if changes else None})
                if row.until == FOREVER:
                    self._remember(timeline.id, row)
        self._execute("write/create_pages", rows=rows[True])
        self._execute("write/update_pages", rows=rows[False])
        # Each refers back to this store, and the garbage collector would come only several batches later.
        self._timelines.clear()
        self._with_changes.clear()
