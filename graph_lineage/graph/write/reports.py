"""Each run's input and output facets, and which of them is a dataset's latest."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from graph_lineage.graph.write.facets import FacetChanges
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.merging import Claims, claim
from graph_lineage.model.reports import counts_for_dataset, report_slot
from graph_lineage.model.runs import RunClaims


class _Key(NamedTuple):
    dataset: str
    output: bool
    name: str


class _Reported(NamedTuple):
    """The greater one wins."""

    stamp: int
    facet: str
    has_failure: bool


class _Link(NamedTuple):
    """A REPORTED relationship."""

    run: str
    key: _Key
    reported: _Reported
    counts: bool


def save_reports(
    space: Workspace, facets: FacetChanges, runs: dict[str, list[EventFacts]], stored: dict[str, RunClaims]
) -> set[str]:
    """The runs' claims have absorbed the events. Gives the datasets whose latest facets may have changed."""
    failed = {key: space.runs.get(key, RunClaims).failed for key in runs}
    stated = [each for key, events in runs.items() for each in _stated(key, events)]
    touched = {run for run, _, _ in stated}
    old = _read(
        space, [it for it, was in stored.items() if was.reports and (it in touched or was.failed != failed[it])]
    )
    latest: dict[tuple[str, _Key], _Reported] = {}
    for run, key, reported in (*(each[:3] for each in old), *stated):
        latest[run, key] = max(reported, latest.get((run, key), reported))
    new = {
        _Link(run, key, it, counts_for_dataset(run_failed=failed[run], has_failure=it.has_failure))
        for (run, key), it in latest.items()
    }
    gone, added = old - new, new - old
    changed = {each.key.dataset for each in gone | added if each.counts}
    space.claims.load(changed)
    for each in added:
        _create(space, facets, each)
    _delete(space, gone, added)
    return changed


def delete_reports(space: Workspace, runs: Collection[str]) -> None:
    """For runs that are deleted, none of which has a dataset's latest."""
    for each in _read(space, runs):
        space.queue_once("delete_unused_facets", each.reported.facet)


def _stated(run: str, events: Sequence[EventFacts]) -> Iterator[tuple[str, _Key, _Reported]]:
    for event in events:
        for output, side in ((False, event.inputs), (True, event.outputs)):
            for facts in side:
                for name, report in facts.reports.items():
                    yield (
                        run,
                        _Key(facts.name.id, output, name),
                        _Reported(event.stamp, report.facet, report.has_failure),
                    )


def _read(space: Workspace, runs: Collection[str]) -> set[_Link]:
    rows = space.execute("read/reports", ids=list(runs))
    return {
        _Link(run, _Key(dataset, output, name), _Reported(stamp, facet, bool(has_failure)), slot is not None)
        for run, dataset, output, name, facet, stamp, has_failure, slot in rows
    }


def _claims(space: Workspace, key: _Key) -> Claims:
    return space.claims.edit(key.dataset, DatasetClaims).reports


def _create(space: Workspace, facets: FacetChanges, link: _Link) -> None:
    key, (stamp, facet, has_failure) = link.key, link.reported
    row = {"id": link.run, **key._asdict(), "facet": facet, "stamp": stamp, "hasFailure": has_failure}
    space.queue("create_reports", **row, slot=report_slot(key.dataset, key.name), counts=link.counts)
    facets.need(facet)
    if link.counts:
        claim(_claims(space, key), key.name, stamp, facet)


def _delete(space: Workspace, gone: set[_Link], added: set[_Link]) -> None:
    """Where one was its dataset's latest, the latest of the others takes its place."""
    space.execute("write/delete_reports", rows=[{"id": each.run, **each.key._asdict()} for each in gone])
    removed_latest = {}
    for _, key, (stamp, facet, _), counts in gone:
        space.queue_once("delete_unused_facets", facet)
        if counts and _claims(space, key).get(key.name) == [stamp, facet]:
            del _claims(space, key)[key.name]
            removed_latest[report_slot(key.dataset, key.name)] = key
    if not removed_latest:
        return
    unsent = ((report_slot(it.key.dataset, it.key.name), *it.reported[:2]) for it in added if it.counts)
    for slot, stamp, facet in (
        *space.execute("read/last_reports", rows=[{"slot": it} for it in removed_latest]),
        *unsent,
    ):
        if slot in removed_latest:
            claim(_claims(space, removed_latest[slot]), removed_latest[slot].name, stamp, facet)
