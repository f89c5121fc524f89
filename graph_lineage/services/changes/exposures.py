"""Exposures that opened or closed: the audit's answer at an instant, against its answer just before."""

from collections.abc import Collection, Iterator

from graph_lineage.graph.read_catalog import list_roles
from graph_lineage.graph.read_history import boundaries
from graph_lineage.graph.read_staging import ever_fed
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import ALL_TIME, FOREVER, At
from graph_lineage.services.access.exposures import ExposureSearch
from graph_lineage.services.changes.change import Change, ChangeKind, oldest_name
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.lineage.closure import Closures
from graph_lineage.services.lineage.nodes import dataset_of, spread
from graph_lineage.services.lineage.walker import Direction

_Exposure = tuple[str, FieldView, FieldView]
"""The role, the restricted field and the exposed one."""
_Audit = tuple[int, frozenset[DatasetView]]
"""An instant, and datasets that hold an end of each exposure that may have opened or closed then."""


def exposure_changes(scope: Scope) -> Iterator[Change]:
    audits = _audits_anywhere(scope) if scope.datasets is None else _audits_of(scope, scope.datasets)
    last: tuple[frozenset[DatasetView], set[_Exposure]] = frozenset(), set()
    for instant, audited in audits:
        # Nothing that bears on these datasets lies between two of their instants, so the last answer still holds.
        before = last[1] if last[0] == audited else _exposures(scope, audited, instant - 1)
        after = _exposures(scope, audited, instant)
        last = audited, after
        yield from (_change(ChangeKind.EXPOSURE_OPENED, instant, each) for each in after - before)
        yield from (_change(ChangeKind.EXPOSURE_CLOSED, instant, each) for each in before - after)


def _governed(session: ReadSession, views: Collection[DatasetView]) -> frozenset[DatasetView]:
    """Both ends of an exposure have had role tags."""
    session.describer.load_states(views)
    return frozenset(filter(session.describer.is_governed, views))


def _audits_of(scope: Scope, views: Collection[DatasetView]) -> Iterator[_Audit]:
    if audited := _governed(scope.session, views):
        instants = boundaries(scope.session, scope.window, _related(scope.session, audited))
        first_seen = min(view.first_seen for view in audited)
        yield from ((instant, audited) for instant in sorted(instants) if instant >= first_seen)


def _audits_anywhere(scope: Scope) -> Iterator[_Audit]:
    """An exposure that a change opens or closes has an end at the changed dataset, or downstream of it."""
    session = scope.session
    changed = boundaries(session, scope.window) if list_roles(session, FOREVER) else {}
    views = session.datasets(ids := {each for found in changed.values() for each in found})
    downstream = spread({views[each] for each in ids}, lambda level: ever_fed(session, level))
    governed = _governed(session, {*downstream, *(each for found in downstream.values() for each in found)})
    ends = {view: governed.intersection((view, *others)) for view, others in downstream.items()}
    for instant, found in sorted(changed.items()):
        if audited := frozenset(end for each in found for end in ends[views[each]] if end.first_seen <= instant):
            yield instant, audited


def _related(session: ReadSession, views: Collection[DatasetView]) -> set[DatasetView]:
    """The datasets that have ever shared a value with these."""
    closures = Closures(session, ALL_TIME, guess=True)
    origins = closures.of((view.field(key) for view in views for key in view.catalog.names), Direction.BACKWARD)
    return {*views, *map(dataset_of, closures.of(origins, Direction.FORWARD))}


def _exposures(scope: Scope, views: Collection[DatasetView], instant: int) -> set[_Exposure]:
    search = ExposureSearch(scope.session, At(instant), scope.sensitive_tags, None, views)
    return {(each.role, each.restricted, each.exposed) for each in search.after()}


def _change(kind: ChangeKind, instant: int, exposure: _Exposure) -> Change:
    role, restricted, exposed = exposure
    if kind is ChangeKind.EXPOSURE_OPENED:
        message = f"The role {role} can now read {restricted.label}, which is kept from it, through {exposed.label}."
    else:
        message = f"{exposed.label} no longer exposes {restricted.label} to the role {role}."
    return Change(
        kind,
        instant,
        (role, oldest_name(restricted.dataset), restricted.key, oldest_name(exposed.dataset), exposed.key),
        message,
        exposed.dataset,
        exposed,
        others=() if restricted.dataset is exposed.dataset else (restricted.dataset,),
        role=role,
        restricted=restricted,
    )
