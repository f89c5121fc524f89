"""Exposures that opened or closed: the audit's answer at an instant, against its answer just before."""

from collections.abc import Collection, Iterator

from graph_lineage.graph.read_catalog import list_roles, role_datasets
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


def exposure_changes(scope: Scope) -> Iterator[Change]:
    session = scope.session
    roles = list_roles(session, FOREVER)
    granted = role_datasets(session, roles)
    governed = {view for role in roles for view in granted[role]}
    if not governed:
        return
    changed = boundaries(session, scope.window)
    views = session.datasets(each for ids in changed.values() for each in ids)
    instants = {instant: {views[each] for each in ids} for instant, ids in sorted(changed.items())}
    last: tuple[frozenset[DatasetView], set[_Exposure]] = frozenset(), set()
    for instant, audited in _to_audit(scope, instants, governed):
        # Nothing that bears on these datasets lies between two of their instants, so the last answer still holds.
        before = last[1] if last[0] == audited else _exposures(scope, audited, instant - 1)
        after = _exposures(scope, audited, instant)
        last = audited, after
        yield from (_change(ChangeKind.EXPOSURE_OPENED, instant, each) for each in after - before)
        yield from (_change(ChangeKind.EXPOSURE_CLOSED, instant, each) for each in before - after)


def _to_audit(
    scope: Scope, instants: dict[int, set[DatasetView]], governed: set[DatasetView]
) -> Iterator[tuple[int, frozenset[DatasetView]]]:
    """For each instant, datasets that hold one end of every exposure that may have opened or closed then."""
    session = scope.session
    if scope.datasets is not None:
        near = _related(session, scope.datasets) if instants else set()
        if not near.isdisjoint(governed):
            yield from ((instant, scope.datasets) for instant, views in instants.items() if not near.isdisjoint(views))
        return
    downstream = spread({view for views in instants.values() for view in views}, lambda it: ever_fed(session, it))
    ends = {view: governed.intersection((view, *others)) for view, others in downstream.items()}
    for instant, views in instants.items():
        if audited := frozenset(end for view in views for end in ends[view] if end.first_seen <= instant):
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
