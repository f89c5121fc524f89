"""When each mapping is in force, from the timelines of the lanes."""

from bisect import bisect_left

from graph_lineage.graph.datetimes import interval_from, to_text
from graph_lineage.graph.write.intervals import Fact, IntervalChanges
from graph_lineage.graph.write.timeline import Timeline
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.statements import LaneName, Topic
from graph_lineage.model.timelines import Interval, intervals_of
from graph_lineage.model.validity import Kind
from graph_lineage.model.validity.lanes import Lane, is_exempt


def follow_lanes(space: Workspace, intervals: IntervalChanges) -> None:
    _invalidate_lanes_at_barriers(space)
    for lane in space.timelines.of_topics(Topic.LANE):
        for span in lane.refold(Lane.outcome):
            steps = lane.steps(span)
            holding = intervals_of(((instant, state.parts()) for instant, state in steps), span.end)
            # A write that never came into force still has edges for a window to find. Their interval is empty.
            for instant, mapping_id, part in {each for _, state in steps for each in state.outranked}:
                if instant >= span.start:
                    holding.setdefault((mapping_id, part), []).append(Interval(instant, instant))
            facts = {
                Fact("in_force", mapping_id, "", (("part", part), ("aliasGroup", lane.owner))): held
                for (mapping_id, part), held in holding.items()
            }
            intervals.restate(lane.id, span, facts, is_new=lane.is_new)


def _invalidate_lanes_at_barriers(space: Workspace) -> None:
    """A new barrier cuts the lanes that hold something then, and a withdrawn one frees those that it cut."""
    affected: list[tuple[Timeline, int]] = []
    changed = {
        each: entries
        for each in space.timelines.of_topics(Topic.ENDINGS, Topic.TRUNCATIONS, Topic.DECLARATIONS)
        if each.owner not in space.timelines.new_owners and (entries := each.changed_entries())
    }
    by_id = {each.id: each for each in changed}
    for of_jobs, statement in ((False, "read/lanes_of_datasets"), (True, "read/lanes_of_jobs")):
        rows = [
            {"id": each.id, "owner": each.owner, "since": to_text(it[0].instant), "until": to_text(it[-1].instant)}
            for each, it in changed.items()
            if (each.topic == Topic.DECLARATIONS) == of_jobs
        ]
        for barrier_id, lane_id, start, end in space.execute(statement, rows=rows):
            owner, name = lane_id.split(" ")
            if by_id[barrier_id].topic == Topic.TRUNCATIONS and LaneName.parse(name).kind != Kind.RAN:
                continue
            held, entries, key = interval_from(start, end), changed[by_id[barrier_id]], LaneName.parse(name).key
            lane = space.timelines.get(space.group_of(owner), name)
            met = entries[bisect_left(entries, (held.start,)) : bisect_left(entries, (held.end + 1,))]
            affected += ((lane, each.instant) for each in met if not is_exempt(each.statement, key))
    space.timelines.fetch(affected)
    for lane, instant in affected:
        lane.invalidate(Interval(instant, instant + 1))
