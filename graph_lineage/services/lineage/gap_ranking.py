"""Every gap in the graph, by how much lies behind it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from graph_lineage.graph.materialized import View, every_dataset, materialized
from graph_lineage.graph.paging import Page, check_page_size, page_of
from graph_lineage.graph.read_blind_spots import absent_fields, gap_candidates
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import GraphChanged
from graph_lineage.model.time import NOW, When
from graph_lineage.model.words import Words
from graph_lineage.services.lineage.blind_spots import BlindSpot, spots_of_gaps
from graph_lineage.services.lineage.closure import Closures
from graph_lineage.services.lineage.gaps import Cause, Gap, by_write, gaps_into
from graph_lineage.services.lineage.nodes import dataset_of, is_past, plain
from graph_lineage.services.lineage.walker import DatasetWalker, Direction
from graph_lineage.util.reachability import Count, reach_counts

_Position = tuple[int, int, str, str, str, int]


class _Ranked(NamedTuple):
    position: _Position
    """The negated counts of datasets and of fields come first."""
    write: tuple[bool, str, str]
    """As `by_write` has it, with the output's id."""
    namespaces: frozenset[str]
    names: tuple[str, ...]
    """Of its output, its inputs without lineage, and its job."""


class RankedGap(NamedTuple):
    """What one job does not say about one output."""

    spot: BlindSpot
    sources: list[DatasetView]
    datasets: int
    fields: int


def rank_gaps(
    session: ReadSession, when: When, namespace: str | None, words: Words, first: int, after: str | None
) -> tuple[Page[RankedGap], int]:
    """A page, and how many there are in all. Queries share the ranking until the next write."""
    check_page_size(first)
    ranked = session.once(("gap ranking", when), lambda: _ranking(session, when))
    if namespace is not None:
        ranked = [it for it in ranked if namespace in it.namespaces]
    if words:
        ranked = [it for it in ranked if words.match(*it.names)]
    page = page_of(ranked, lambda each: each.position, first, after, (0, 0, "", "", "", 0))
    listed = _gaps_of(session, page.items, when)
    spots = spots_of_gaps(session, (gap for gaps in listed for gap in gaps))
    items = [
        RankedGap(spot, sorted({it.source for it in gaps if it.source}, key=lambda it: it.name), -place[0], -place[1])
        for spot, gaps, (place, *_) in zip(spots, listed, page.items, strict=True)
    ]
    return Page(items, page.next), len(ranked)


def _gaps_of(session: ReadSession, ranked: list[_Ranked], when: When) -> list[list[Gap]]:
    views = session.datasets(it.write[1] for it in ranked)
    wanted = [(unread, views[output], job) for unread, output, job in (it.write for it in ranked)]
    outputs = {output for _, output, _ in wanted}
    found = gaps_into(session, outputs, when)
    writes = by_write(gap for view in outputs for gap in found[view])
    if not writes.keys() >= set(wanted):
        raise GraphChanged
    return [writes[each] for each in wanted]


def _ranking(session: ReadSession, when: When) -> list[_Ranked]:
    view = View(
        "gaps" if when == NOW else None,
        lambda own, ids: _by_output(own, ids, when),
        lambda own, among: gap_candidates(own, every_dataset(own, among), when),
    )
    by_output = materialized(session, view)
    return sorted((each for ranked in by_output.values() for each in ranked), key=lambda each: each.position)


def _by_output(session: ReadSession, ids: list[str], when: When) -> dict[str, list[_Ranked]]:
    named = session.datasets(ids)
    views = {named[each] for each in ids}
    found = gaps_into(session, views, when)
    writes = by_write(gap for view in views for gap in found[view])
    left_out = {
        write: frozenset(field for gap in gaps for field in gap.left_out or ())
        for write, gaps in writes.items()
        if all(gap.cause is Cause.FIELDS_LEFT_OUT for gap in gaps)
    }
    by_fields = _behind_fields(session, set(left_out.values()), when)
    by_output = _behind_datasets(session, {write[1] for write in writes if write not in left_out}, when)
    jobs = session.jobs(job for _, _, job in writes if job)
    ranked: dict[str, list[_Ranked]] = {}
    for write, gaps in writes.items():
        unread, output, job = write
        datasets, fields = by_fields[left_out[write]] if write in left_out else by_output[output]
        position = (-datasets, -fields, *output.name, f"{jobs[job].name} {job}" if job else "", int(unread))
        namespaces = frozenset(each.name.namespace for each in output.members.values())
        names = [part for view in (output, *(gap.source for gap in gaps if gap.source)) for part in view.name]
        names += (jobs[job].namespace, jobs[job].name) if job else ()
        ranked.setdefault(output.id, []).append(_Ranked(position, (unread, output.id, job), namespaces, tuple(names)))
    return ranked


def _behind_datasets(session: ReadSession, outputs: set[DatasetView], when: When) -> Mapping[DatasetView, Count]:
    """Each output and all that it feeds, with all their fields."""
    walker = DatasetWalker(session, when, deep=True)
    following: dict[DatasetView, list[DatasetView]] = {view: [] for view in outputs}
    level = list(outputs)
    while level:
        session.time_left()
        hops, level = walker.step(level, Direction.FORWARD), []
        for near, far, _ in hops:
            following[near].append(far)
            if far not in following:
                following[far] = []
                level.append(far)
    versions = _by_dataset(following)
    absent = absent_fields(session, versions, when)
    groups = [[(alike, len(view.catalog.names) - len(absent[view].keys))] for view, alike in versions.items()]
    starts = list(outputs)
    counts = reach_counts([[view] for view in starts], following, groups, session.time_left)
    return dict(zip(starts, counts, strict=True))


def _by_dataset(nodes: Iterable[DatasetView]) -> dict[DatasetView, list[DatasetView]]:
    """The rows that a staging table once held are not counted."""
    found: dict[DatasetView, list[DatasetView]] = {}
    for node in nodes:
        if not is_past(node):
            found.setdefault(plain(node), []).append(node)
    return found


def _behind_fields(
    session: ReadSession, left_out: set[frozenset[FieldView]], when: When
) -> Mapping[frozenset[FieldView], Count]:
    """Where only some fields lack lineage, those and the fields that are made from them."""
    starts = list(left_out)
    closure = Closures(session, when, guess=True).of((it for fields in starts for it in fields), Direction.FORWARD)
    versions: dict[DatasetView, dict[FieldView, list[FieldView]]] = {}
    for node in closure:
        if not is_past(node):
            versions.setdefault(dataset_of(node), {}).setdefault(plain(node), []).append(node)
    following = {near: [hop.far for hop in hops] for near, hops in closure.items()}
    groups = [[(alike, 1) for alike in fields.values()] for fields in versions.values()]
    return dict(zip(starts, reach_counts(starts, following, groups, session.time_left), strict=True))
