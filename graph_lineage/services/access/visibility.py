"""Who sees a field, at any instant."""

from collections.abc import Iterable
from typing import NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.grants import Grant
from graph_lineage.model.time import At, Window
from graph_lineage.model.visibility import Visibility


class Access(NamedTuple):
    role: str
    visibility: Visibility
    row_filtered: bool


def load_visibility(session: ReadSession, views: Iterable[DatasetView], instant: int) -> None:
    describer, wanted = session.describer, set(views)
    describer.load_states(wanted, instant)
    describer.load_grants(wanted, At(instant))
    describer.load_schemas((view for view in wanted if describer.is_governed(view, instant)), instant)


def is_knowable(session: ReadSession, view: DatasetView, instant: int) -> bool:
    return session.describer.is_governed(view, instant) and not view.is_table_function


def visibility(session: ReadSession, field: FieldView, roles: Iterable[str], instant: int) -> Visibility:
    """For someone who holds all these roles."""
    if not is_knowable(session, field.dataset, instant):
        return Visibility.UNKNOWN
    return session.describer.effective_access(field.dataset, roles, instant).of(field.key)


def access(session: ReadSession, field: FieldView, instant: int) -> list[Access]:
    """Every role that can read the field whole, in part or masked."""
    if not is_knowable(session, field.dataset, instant):
        return []
    describer = session.describer
    seen = (
        Access(
            grant.role,
            describer.effective_access(field.dataset, [grant.role], instant).of(field.key),
            grant.row_filtered,
        )
        for grant in describer.grants(field.dataset, instant)
    )
    return [each for each in seen if each.visibility is not Visibility.HIDDEN]


def grant_history(session: ReadSession, view: DatasetView, window: Window) -> list[Grant]:
    history = session.describer.load_grants([view], window)[view]
    return [each for each in history if max(each.since, window.start) < min(each.until, window.end)]
