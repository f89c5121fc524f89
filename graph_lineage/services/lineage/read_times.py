"""As of which times the staging tables are read, for a question at one instant. `staging.py` states the rule."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from graph_lineage.graph.read_lineage import Links, writes
from graph_lineage.graph.read_staging import Reading, ever_fed, last_emptied, layers, next_emptied
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import ALL_TIME, DAWN, FOREVER, At
from graph_lineage.services.lineage.nodes import spread
from graph_lineage.services.lineage.renames import renames_of
from graph_lineage.services.lineage.virtual_tables import stacked

_Views = set[DatasetView]


class ReadTimes:
    def __init__(self, session: ReadSession, now: int) -> None:
        self._session, self._now = session, now
        self._read_at: dict[DatasetView, set[int]] = {}

    def staged(self, views: _Views) -> _Views:
        """Those that were ever emptied, or lie under a virtual table that was."""
        over = stacked(self._session, views, over=True)
        last = last_emptied(self._session, views.union(*over.values()))
        return {view for view in views if any(last[each] > DAWN for each in (view, *over[view]))}

    def seen(self, readings: Iterable[Reading]) -> dict[Reading, int]:
        """As of when each sees its dataset. A table whose lineage is the same now counts as the present one."""
        found = self._before_emptied(readings)
        past = {(reading.view, instant) for reading, instant in found.items() if instant < self._now}
        same = self._session.cached(
            ("same lineage", self._now), past, lambda missing: {it: self._is_unchanged(*it) for it in missing}
        )
        return {it: self._now if same.get((it.view, instant)) else instant for it, instant in found.items()}

    def _before_emptied(self, readings: Iterable[Reading]) -> dict[Reading, int]:
        readings = set(readings)
        emptied = next_emptied(self._session, readings)
        found = {it: emptied[it] - 1 if emptied[it] <= min(self._now, FOREVER - 1) else self._now for it in readings}
        return found | {it: it.instant for it in readings if it.mapping.writable}

    def _is_unchanged(self, start: DatasetView, instant: int) -> bool:
        """Whether the same mappings wrote it then and now, and so on through the staging tables upstream."""
        waiting = [(start, instant, self._now)]
        met = set(waiting)
        for view, *times in waiting:
            self._session.time_left()
            then, now = (writes(self._session, [view], At(each))[view] for each in times)
            mappings = {*now.fields, *now.inputs}
            # Its own mappings do not tell what a rename brought, or what came through a virtual table.
            if then != now or any(it.renamed_from for it in mappings) or layers(self._session, [view])[view].over:
                return False
            sources = self._session.datasets(each for it in mappings for each in it.inputs)
            read = {(it, sources[each]) for it in mappings for each in it.inputs}
            seen = self._before_emptied(Reading(*pair, each) for pair in read for each in times)
            pairs = {(it[1], seen[Reading(*it, times[0])], seen[Reading(*it, times[1])]) for it in read}
            waiting += (each for each in pairs - met if each[1] != each[2])
            met |= pairs
        return True

    def targets(self, views: _Views) -> Mapping[DatasetView, _Views]:
        """The staging tables that each ever fed: directly, through a virtual table, or under an earlier name."""

        def load(missing: list[DatasetView]) -> dict[DatasetView, _Views]:
            fed = ever_fed(self._session, missing)
            direct = set().union(*(fed[view] for view in missing))
            heirs = spread((view for view in direct if view.renamed), self._renamed_to)
            under = stacked(self._session, direct.union(*heirs.values()), over=False)
            staged = self.staged(set(under).union(*under.values()))
            reached = {it: {far for each in (it, *heirs.get(it, ())) for far in (each, *under[each])} for it in direct}
            return {view: staged & set().union(*(reached[each] for each in fed[view])) for view in missing}

        return self._session.cached("staging targets", views, load)

    def _renamed_to(self, views: list[DatasetView]) -> dict[DatasetView, list[DatasetView]]:
        renames = renames_of(self._session, views, ALL_TIME, backward=False)
        named = self._session.datasets(it.output for found in renames.values() for it in found)
        return {view: [named[it.output] for it in found] for view, found in renames.items()}

    def read_at(self, staged: _Views) -> dict[DatasetView, set[int]]:
        """For each, at least the past instants as of which a trace can reach it from rows that are still there."""
        feeders: defaultdict[DatasetView, list[DatasetView]] = defaultdict(list)
        readings: list[Reading] = []
        level = staged - self._read_at.keys()
        while level:
            self._read_at.update((view, set()) for view in level)
            targets, readers = self.targets(level), writes(self._session, level, At(self._now), backward=False)
            for view in level:
                readings += (Reading(it, view, self._now) for it in (*readers[view].fields, *readers[view].inputs))
                readings += (Reading(it, view, self._now) for it in self._into_renamed(view))
                for target in targets[view]:
                    feeders[target].append(view)
            level = set().union(*(targets[view] for view in level)) - self._read_at.keys()
        new = {(target, instant) for target in feeders for instant in self._read_at[target]}
        while readings or new:
            readings += (it for target, at in new for view in feeders[target] for it in self._into(view, target, at))
            found = {(it.view, instant) for it, instant in self.seen(readings).items() if instant < self._now}
            readings, new = [], {(view, instant) for view, instant in found if instant not in self._read_at[view]}
            for view, instant in new:
                self._read_at[view].add(instant)
        return {view: self._read_at[view] for view in staged}

    def _into(self, view: DatasetView, target: DatasetView, instant: int) -> list[Reading]:
        """The readings of a dataset that may have filled the target as of an instant."""
        self._session.time_left()
        names = {it for each in (target, *stacked(self._session, [target], over=True)[target]) for it in each.members}
        readers = writes(self._session, [view], At(instant), backward=False)[view]
        direct = (it for it in (*readers.fields, *readers.inputs) if it.output in names)
        return [Reading(it, view, instant) for it in (*direct, *self._into_renamed(view))]

    def _into_renamed(self, view: DatasetView) -> list[StoredMapping]:
        """The mappings that ever read it into a name that was renamed: a new name may keep one that has ended."""
        if not any(each.renamed for each in ever_fed(self._session, [view])[view]):
            return []
        ever = Links(self._session, ALL_TIME).of_datasets(view.members, backward=False)
        return [link.mapping for member in view.members for link in ever[member] if link.target.renamed]
