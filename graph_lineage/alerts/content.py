"""What an alert says: the change, who owns it and what lies downstream, and where to look."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote, urlencode

from msgspec import Struct

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import At, format_instant
from graph_lineage.services.access.impact import Node, dataset_of, impact_of
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.facets import owners

_MOST_STARTS = 20
_ENDINGS = {ChangeKind.FIELD_REMOVED, ChangeKind.DATASET_DROPPED, ChangeKind.SOURCE_DETACHED}


class Named(Struct, frozen=True, omit_defaults=True):
    namespace: str
    name: str
    field: str | None = None


class Downstream(Struct, frozen=True):
    datasets: int = 0
    owners: tuple[str, ...] = ()
    complete: bool = True


class Content(Struct, frozen=True, kw_only=True):
    """It is sent as it is, so its members only grow."""

    change: str | None = None
    kind: str
    time: str
    message: str
    dataset: Named | None = None
    field: str | None = None
    job: Named | None = None
    role: str | None = None
    restricted: Named | None = None
    before: str | None = None
    after: str | None = None
    owners: tuple[str, ...] = ()
    downstream: Downstream = Downstream()
    link: str | None = None


def content_of(session: ReadSession, change: Change, public_url: str | None) -> Content:
    job = session.jobs([change.job])[change.job] if change.job else None
    restricted = change.restricted
    return Content(
        change=change.id,
        kind=change.kind.name,
        time=format_instant(change.time),
        message=change.message,
        dataset=Named(*change.dataset.name) if change.dataset else None,
        field=change.field.name if change.field else None,
        job=Named(job.namespace, job.name) if job else None,
        role=change.role or None,
        restricted=Named(*restricted.dataset.name, restricted.name) if restricted else None,
        before=change.before or None,
        after=change.after or None,
        owners=_owners(session, [*change.datasets, *([job] if job else [])]),
        downstream=_downstream(session, change),
        link=public_url and f"{public_url}/?{urlencode(_page(change, job), quote_via=quote)}",
    )


def _owners(session: ReadSession, owned: Iterable[DatasetView | Job]) -> tuple[str, ...]:
    owned = list(owned)
    session.describer.load_facets(owned, "ownership")
    return tuple(sorted({name for each in owned for name in owners(session, each)}))


def _downstream(session: ReadSession, change: Change) -> Downstream:
    """By column, for a change to one. What lies beyond a blind spot counts, since its owners may be affected."""
    starts: Sequence[Node] = change.fields if 0 < len(change.fields) <= _MOST_STARTS else change.datasets
    when = At(change.time - (change.kind in _ENDINGS))
    views, jobs, complete = set[DatasetView](), set[Job](), len(starts) <= _MOST_STARTS
    for start in starts[:_MOST_STARTS]:
        impact = impact_of(session, start, when, depth=None, indirect=True)
        reached = {*impact.depths, *impact.possible.depths} - {start}
        views.update(view for node in reached if (view := dataset_of(node)) is not dataset_of(start))
        jobs.update(job for node in reached for job in impact.jobs(node))
        complete &= impact.complete
    return Downstream(len(views), _owners(session, [*views, *jobs]), complete)


def _page(change: Change, job: Job | None) -> dict[str, str]:
    """The explorer's query string."""
    if change.dataset:
        named = {"namespace": change.dataset.name.namespace, "dataset": change.dataset.name.name}
        if change.kind is ChangeKind.EXPOSURE_OPENED:
            return {"page": "exposures", "role": change.role, **named}
        return {"page": "timeline", **named}
    if job:
        return {"page": "job", "namespace": job.namespace, "job": job.name}
    return {"page": "changes", "kind": change.kind.name}
