"""The changes upstream that can bear on a field or a dataset, likeliest first."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from graph_lineage.graph.describer import FacetOwner
from graph_lineage.graph.paging import check_page_size
from graph_lineage.graph.read_outcomes import writing_jobs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import Window
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.feed import find, scope_of
from graph_lineage.services.changes.ranking import WEIGHTS, Candidate, ranked
from graph_lineage.services.changes.upstream import Node, Route, Step, Upstream, column_of
from graph_lineage.services.changes.volume_rule import MOST_REPEATS
from graph_lineage.services.facets import owners
from graph_lineage.services.lineage.blind_spots import BlindSpot
from graph_lineage.services.lineage.nesting import family
from graph_lineage.services.lineage.nodes import dataset_of, plain
from graph_lineage.services.lineage.traversal import Truncation

MOST_RANKED = 1_000
"""Relating causes to effects takes the square of their number, so only those of the weightiest kinds are kept."""


@dataclass(frozen=True, slots=True)
class Cause:
    change: Change
    path: list[Step]
    """From where the change is, down to what was asked about."""
    certain: bool
    reason: str
    effect_of: list[Change]
    owners: list[str]

    @property
    def depth(self) -> int:
        return len(self.path) - 1


class CauseSearch:
    def __init__(
        self,
        session: ReadSession,
        view: DatasetView,
        field: FieldView | None,
        window: Window,
        *,
        limit: int | None = None,
    ) -> None:
        """`limit`: the most fields and datasets to visit."""
        self._session, self._window, self._asked = session, window, field.label if field else view.name.name
        self._whole = None if field else view
        self._upstream = Upstream(session, view, field, window, limit)
        self._nodes: dict[DatasetView, list[Node]] = {}
        for node in self._upstream.routes:
            self._nodes.setdefault(dataset_of(node), []).append(node)
        changes = find(scope_of(session, window, datasets=self._nodes, kinds=WEIGHTS, standing=True))
        removals = any(each.kind is ChangeKind.FIELD_REMOVED for each in changes)
        self._referenced = self._upstream.referenced() if removals else {}
        found = sorted(self._candidates(changes), key=lambda it: -WEIGHTS[it.change.kind])
        self.truncated = self._upstream.truncated or (Truncation.LIMIT if found[MOST_RANKED:] else None)
        self._above = cache(self._nodes_above)
        self._touched = cache(lambda candidate: frozenset(self._nodes_of(candidate.change)))
        self._ranked = ranked(found[:MOST_RANKED], self._reaches, window.start)

    @property
    def total(self) -> int:
        return len(self._ranked)

    @property
    def blind_spots(self) -> list[BlindSpot]:
        return [] if self.truncated is Truncation.TIMEOUT else self._upstream.blind_spots

    def causes(self, first: int) -> list[Cause]:
        places = {candidate: place for place, candidate in enumerate(self._ranked)}
        asked = owners_of(self._session, [each.change for each in self._ranked[: check_page_size(first)]])
        found = []
        for each in self._ranked[:first]:
            effect_of = [it.change for it in sorted(each.effect_of, key=places.__getitem__)]
            reason = self._reason(each, effect_of)
            found.append(
                Cause(each.change, each.route.steps, each.route.certain, reason, effect_of, asked[each.change])
            )
        return found

    def _candidates(self, changes: Iterable[Change]) -> Iterator[Candidate]:
        for change in changes:
            routes = [route for node in self._nodes_of(change) for route in self._upstream.routes[node]]
            if change.kind is ChangeKind.FIELD_REMOVED and change.field:
                routes += (it for member in family(change.field)[1] for it in self._referenced.get(member, ()))
            if routes := [it for it in routes if change.time <= it.until and not _is_carried_over(change, it)]:
                route = min(routes, key=lambda it: (not it.certain, not it.direct, it.depth))
                view = dataset_of(route.node)
                others = tuple(each for each in change.datasets if each is not view)
                yield Candidate(replace(change, dataset=view, others=others), route)

    def _nodes_of(self, change: Change) -> list[Node]:
        """Those of the search that it bears on. A source, or a failed job, may have several datasets."""
        return [node for view in change.datasets for node in self._nodes_in(change, view)]

    def _nodes_in(self, change: Change, view: DatasetView) -> list[Node]:
        nodes = self._nodes.get(view, [])
        if not change.fields or view is self._whole:
            return nodes
        changed = {member for field in change.fields for member in family(field)[1]}
        return [
            node
            for node in nodes
            if isinstance(node, DatasetView)
            or node in changed
            or (not node.known and not set(change.fields).isdisjoint(family(node)[1]))
        ]

    def _nodes_above(self, nodes: frozenset[Node]) -> set[Node]:
        """With the nodes themselves."""
        self._session.time_left()
        found, waiting = set(nodes), list(nodes)
        while waiting:
            new = {plain(link.far) for link in self._upstream.links.get(waiting.pop(), ())} - found
            found |= new
            waiting += new
        return found

    def _reaches(self, cause: Candidate, effect: Candidate) -> bool:
        if cause.change.dataset is effect.change.dataset and cause.change.kind is effect.change.kind:
            return False
        return not self._above(self._touched(effect)).isdisjoint(self._touched(cause) or [cause.route.node])

    def _reason(self, candidate: Candidate, effect_of: list[Change]) -> str:
        change, route = candidate.change, candidate.route
        place = column.label if change.fields and (column := column_of(route.node)) else ""
        place, hops = place or dataset_of(route.node).name.name, f"{route.depth} hop{'s' * (route.depth != 1)}"
        if not route.depth:
            way = f"This is {dataset_of(route.node).name.name} itself."
        elif not route.certain:
            way = f"{place} may reach {self._asked} in {hops}: no column lineage says so."
        else:
            way = f"{place} reaches {self._asked} in {hops}{'' if route.direct else ', but only as a key or a name'}."
        effects = len(candidate.effects)
        notes = (
            ("It began before the window.", change.time < self._window.start),
            ("It now counts as usual." if _is_new_level(change) else "It has been put right since.", change.ended),
            (f"It may explain {effects} later change{'s' * (effects != 1)}.", effects),
            (f"It may be an effect of this: {effect_of[0].message}" if effect_of else "", effect_of),
        )
        return " ".join((change.message, way, *(note for note, applies in notes if applies)))


def _is_new_level(change: Change) -> bool:
    return change.kind is ChangeKind.VOLUME_CHANGED and change.count >= MOST_REPEATS


def _is_carried_over(change: Change, route: Route) -> bool:
    """A rename is no loss to what reads the new name."""
    renamed = change.kind is ChangeKind.DATASET_DROPPED and change.after and route.onward
    return bool(renamed and route.onward and dataset_of(route.onward.node).name.name == change.after)


def owners_of(session: ReadSession, changes: Collection[Change]) -> dict[Change, list[str]]:
    """Whom to ask now: the owners of a change's dataset, and of its job or else of those that write the dataset."""
    writers: dict[DatasetView | None, list[str]] = {}
    for view, job in writing_jobs(session, {it.dataset for it in changes if it.dataset and not it.job}):
        writers.setdefault(view, []).append(job)
    ids = {it: [it.job] if it.job else sorted(writers.get(it.dataset, ())) for it in changes}
    jobs = session.jobs(job for each in ids.values() for job in each)
    asked: dict[Change, list[FacetOwner]] = {it: [*it.datasets[:1], *(jobs[job] for job in ids[it])] for it in changes}
    session.describer.load_facets((each for found in asked.values() for each in found), "ownership")
    return {it: list(dict.fromkeys(name for each in asked[it] for name in owners(session, each))) for it in changes}
