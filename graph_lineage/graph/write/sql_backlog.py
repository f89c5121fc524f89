"""The scripts that have to be read, or read again. It is kept in the graph, so any writer can finish it."""

from itertools import groupby

from graph_lineage.graph.write.schemas_at import MOST_NAMES
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import BacklogClaims, DatasetClaims
from graph_lineage.model.names import identity
from graph_lineage.model.statements import Topic
from graph_lineage.model.time import FOREVER
from graph_lineage.model.timelines import Interval, merged

BACKLOG_ID = identity("sql backlog")
_AT_ONCE = 500


class Backlog:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self.claims = space.claims.before(BACKLOG_ID, BacklogClaims) or BacklogClaims()

    def take(self) -> dict[str, str]:
        """Some of the runs and definitions that wait, each with its kind."""
        space, spans = self._space, self.claims.spans
        taken, self.claims.unanswered = self.claims.unanswered, {}
        space.claims.load(dataset for dataset, _, _ in spans[:_AT_ONCE])
        timelines = [space.timelines.get(space.group_of(it), Topic.SCRIPTS) for it, _, _ in spans[:_AT_ONCE]]
        space.timelines.fetch((timeline, span[1]) for timeline, span in zip(timelines, spans, strict=False))
        for timeline in timelines:
            dataset, start, end = spans.pop(0)
            for instant, entries in groupby(timeline.entries(Interval(start, end)), lambda entry: entry.instant):
                if len(taken) >= _AT_ONCE:
                    spans.insert(0, (dataset, instant, end))
                    return taken
                taken.update((each.run, each.statement.kind) for each in entries)
        return taken

    def add_changes(self, schemas: dict[str, list[Interval]], regrouped: set[str]) -> None:
        """Given by group the spans in which a schema changed, and the names that have moved to another group."""
        space, changed = self._space, {group: list(spans) for group, spans in schemas.items() if spans}
        for timeline in space.timelines.of_topics(Topic.CREATED_COLUMNS):
            # What SQL created counts from the instant after.
            spans = (Interval(start, min(end + 1, FOREVER)) for start, end in timeline.refold())
            changed.setdefault(timeline.owner, []).extend(spans)
        for timeline in space.timelines.of_topics(Topic.SCRIPTS) if regrouped else ():
            if moved := [each.instant for each in timeline.changed_entries() if each.statement.dataset in regrouped]:
                changed.setdefault(timeline.owner, []).append(Interval(moved[0], moved[-1] + 1))
        for group in {space.group_of(each) for each in regrouped}:
            if min(space.dataset(group).group_size, self._size_before(group)) <= MOST_NAMES:
                changed.setdefault(group, []).append(Interval())
        wanted = [
            (space.timelines.get(group, Topic.SCRIPTS), span)
            for group, spans in sorted(changed.items())
            for span in merged(spans)
            if space.group_of(group) == group
        ]
        space.timelines.fetch((timeline, span.start) for timeline, span in wanted)
        waiting = set(self.claims.spans)
        for timeline, span in wanted:
            if (first := next(timeline.entries(span), None)) and (
                timeline.owner,
                first.instant,
                span.end,
            ) not in waiting:
                self.claims.spans.append((timeline.owner, first.instant, span.end))

    def _size_before(self, dataset_id: str) -> int:
        before = self._space.claims.before(dataset_id, DatasetClaims)
        if before and before.group:
            before = self._space.claims.before(before.group, DatasetClaims)
        return before.group_size if before else 1

    def save(self) -> None:
        if self.claims.waiting:
            stored = self._space.claims.edit(BACKLOG_ID, BacklogClaims)
            stored.unanswered, stored.spans = self.claims.unanswered, self.claims.spans
        elif not self._space.claims.is_new(BACKLOG_ID):
            self._space.claims.delete(BACKLOG_ID)
