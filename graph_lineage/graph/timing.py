"""Which mappings count at a time. Most are settled by their summary, and the rest by one index seek each."""

from collections.abc import Iterable

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.force import Answers, InForce, in_force, probed_instant, probes_for
from graph_lineage.model.time import NOW, When, Window

_TIMES_REMEMBERED = 4


def mappings_in_force(session: ReadSession, views: Iterable[DatasetView], when: When) -> dict[DatasetView, InForce]:
    if when == NOW:
        return {view: view.current for view in views}
    found: dict[DatasetView, InForce] = {}
    unsettled = []
    for view in dict.fromkeys(views):
        if known := view.derived.get("in force", {}).get(when):
            found[view] = known
        else:
            unsettled.append(view)
    if unsettled:
        answers = _probe(session, unsettled, when)
        for view in unsettled:
            found[view] = in_force(view.record, when, answers)
            recent = list(view.derived.get("in force", {}).items())[1 - _TIMES_REMEMBERED :]
            view.derived["in force"] = dict([*recent, (when, found[view])])
    return found


def _probe(session: ReadSession, views: list[DatasetView], when: When) -> Answers:
    probes = [probes_for(view.record, when) for view in views]
    instant = probed_instant(when)
    last = [
        {"id": each.id, "instant": instant, "horizon": instant + each.runs.longest}
        for probe in probes
        for each in probe.last_applied
    ]
    overlapping = [
        {"id": each.id, "after": when.start, "before": when.end, "horizon": when.end + each.runs.longest}
        for probe in probes
        for each in probe.overlapping
        if isinstance(when, Window)
    ]
    return Answers(
        {row[0]: row[1] for row in session.read("read/last_applied", rows=last)},
        frozenset(row[0] for row in session.read("read/overlapping", rows=overlapping)),
    )
