"""The gaps next to the fields that a walk visited, with the rules for staging, virtual tables and renames."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from graph_lineage.graph.read_lineage import DatasetLink, has_any
from graph_lineage.graph.read_staging import ever_fed, has_staging
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import At, When
from graph_lineage.services.lineage.gaps import Gap, gaps_at, gaps_from, gaps_into
from graph_lineage.services.lineage.nodes import Version, is_past, plain
from graph_lineage.services.lineage.renames import heirs, inheritances, renames_of
from graph_lineage.services.lineage.virtual_tables import stacked
from graph_lineage.services.lineage.walker import DatasetWalker, Direction

Visited = dict[tuple[DatasetView, int | None], list[FieldView]]
"""Fields by their dataset. For a version of a staging table, also by its instant."""


def by_dataset(fields: Iterable[Any]) -> Visited:
    found: Visited = {}
    for field in fields:
        if type(field) is Version:
            found.setdefault((field.dataset, field.instant), []).append(field.of)
        else:
            found.setdefault((field.dataset, None), []).append(field)
    return found


def time_of(instant: int | None, when: When) -> When:
    return when if instant is None else At(instant)


def gaps_upstream(session: ReadSession, visited: Visited, when: When) -> Iterator[tuple[Gap, list[FieldView]]]:
    """Each with the visited fields that lie next to it, as fields of its output."""
    by_time: defaultdict[When, list[tuple[DatasetView, list[FieldView], bool]]] = defaultdict(list)
    over = stacked(session, {view for view, _ in visited}, over=True) if has_any(session, "writable") else {}
    for (view, instant), fields in visited.items():
        then = time_of(instant, when)
        by_time[then].append((view, fields, True))
        by_time[then] += ((virtual, fields, False) for virtual in over.get(view, ()))
        for rename in renames_of(session, [view], then, backward=True)[view] if view.renamed else ():
            for old, renamed_at, _ in inheritances(session, rename, then, when):
                by_time[renamed_at].append((old, fields, True))
    for then, places in by_time.items():
        found = gaps_into(session, (view for view, _, _ in places), then)
        for view, fields, with_definitions in places:
            for gap in found[view]:
                if with_definitions or not gap.mapping.defined:
                    yield gap, fields if fields[0].dataset is view else [view.field(it.name) for it in fields]


def gaps_downstream(session: ReadSession, visited: Visited, when: When) -> Iterator[tuple[Gap, list[FieldView]]]:
    """Each with the visited fields of its source."""
    if has_staging(when, session):
        found = _through_staging(session, visited, when)
    else:
        stored = gaps_from(session, (view for view, _ in visited), when)
        found = {place: stored[place[0]] for place in visited}
    yield from ((gap, fields) for place, fields in visited.items() for gap in found[place])
    if has_any(session, "rename"):
        yield from _into_heirs(session, visited, when)


def _through_staging(
    session: ReadSession, visited: Visited, when: At
) -> dict[tuple[DatasetView, int | None], list[Gap]]:
    """A write into a table that was emptied since has ended, and is a gap if its rows went on from there."""

    def load(missing: list[tuple[DatasetView, int | None]]) -> dict[tuple[DatasetView, int | None], list[Gap]]:
        places: dict[Any, tuple[DatasetView, int | None]] = {
            view if at is None else Version(view, at, past=at < when.instant): (view, at) for view, at in missing
        }
        hops = list(DatasetWalker(session, when).step(places, Direction.FORWARD))
        outputs = session.datasets(hop.mapping.output for hop in hops)
        by_time: defaultdict[When, dict[DatasetLink, list[Any]]] = defaultdict(dict)
        for near, far, mapping in hops:
            version: Any = far
            link = DatasetLink(plain(near), outputs[mapping.output], mapping)
            by_time[At(version.instant) if is_past(far) else when].setdefault(link, []).append(near)
        found: dict[tuple[DatasetView, int | None], list[Gap]] = {place: [] for place in missing}
        for then, links in by_time.items():
            for gap in gaps_at(session, links, then):
                assert gap.source
                for near in links[DatasetLink(gap.source, gap.output, gap.mapping)]:
                    if near in places:
                        found[places[near]].append(gap)
        return found

    found = session.cached(("gaps through staging", when), visited, load)
    return {place: found[place] for place in visited}


def _into_heirs(session: ReadSession, visited: Visited, when: When) -> Iterator[tuple[Gap, list[FieldView]]]:
    """A write into a name that was renamed away and used again has ended, and its rows are under the new name."""
    fed = ever_fed(session, {view for view, _ in visited})
    for (view, _), fields in visited.items():
        for old in (each for each in fed[view] if each.renamed):
            for _, (_, then, _) in heirs(session, old, when, when):
                yield from ((gap, fields) for gap in gaps_into(session, [old], then)[old] if gap.source is view)
