"""Batch loaders for the resolvers of datasets and fields. Each reads what all the objects of a level will need."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Protocol, TypeVar

from graph_lineage.api.graphql.inputs import Window, instant, span
from graph_lineage.graph.read_blind_spots import absent_fields
from graph_lineage.graph.read_grant_events import load_grant_events
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import FOREVER, At
from graph_lineage.services.access.tags import inherited_tags
from graph_lineage.services.access.visibility import load_visibility

View = TypeVar("View", DatasetView, FieldView)


class _Parent(Protocol[View]):
    """A `Dataset` or a `Field` of the schema."""

    session: ReadSession
    view: View
    as_of: int


_Datasets = Sequence[_Parent[DatasetView]]
_Fields = Sequence[_Parent[FieldView]]


def by_instant(reached: Iterable[tuple[View, int]], at: datetime | None) -> dict[int, list[View]]:
    """The objects of one level may be of different times, as the paths that led to them were."""
    found: dict[int, list[View]] = {}
    for view, as_of in reached:
        found.setdefault(instant(at, as_of), []).append(view)
    return found


def load_states(each: _Datasets, at: datetime | None = None) -> None:
    for as_of, views in by_instant(((it.view, it.as_of) for it in each), at).items():
        each[0].session.describer.load_states(views, as_of)


def load_described(each: _Fields, at: datetime | None = None) -> None:
    past = ((it.view, it.as_of) for it in each if at or it.as_of != FOREVER)  # A field's node has today's.
    for as_of, fields in by_instant(past, at).items():
        each[0].session.describer.load_described(fields, as_of)


def load_absent(each: _Fields, at: datetime | None = None) -> None:
    for as_of, views in by_instant(((it.view.dataset, it.as_of) for it in each), at).items():
        absent_fields(each[0].session, views, At(as_of))


def load_properties(each: _Fields, at: datetime | None = None) -> None:
    each[0].session.describer.load_properties((it.view.dataset for it in each), instant(at))


def load_dated_facets(each: _Datasets, at: datetime | None = None) -> None:
    for as_of, views in by_instant(((it.view, it.as_of) for it in each), at).items():
        each[0].session.describer.load_dated_facets(views if as_of != FOREVER else (), as_of)


def load_owners(each: _Datasets, at: datetime | None = None) -> None:
    if at is None:
        each[0].session.describer.load_facets((it.view for it in each), "ownership")
    else:
        load_dated_facets(each, at)


def load_schemas(each: _Datasets, at: datetime | None = None) -> None:
    each[0].session.describer.load_schemas((it.view for it in each), instant(at))


def load_dataset_tags(each: _Datasets, at: datetime | None = None) -> None:
    each[0].session.describer.load_tags((it.view for it in each), instant(at))


def load_grants(each: _Datasets, at: datetime | None = None) -> None:
    each[0].session.describer.load_grants((it.view for it in each), At(instant(at)))


def load_events_of_grants(each: _Datasets, window: Window | None = None) -> None:
    load_grant_events(each[0].session, (it.view for it in each))


def load_grant_history(each: _Datasets, window: Window | None = None) -> None:
    each[0].session.describer.load_grants((it.view for it in each), span(window))


def load_seen(each: _Fields) -> None:
    each[0].session.describer.load_seen(it.view for it in each)


def load_field_tags(each: _Fields, at: datetime | None = None, inherited: bool = False) -> None:
    each[0].session.describer.load_tags((it.view.dataset for it in each), instant(at))
    if inherited:
        inherited_tags(each[0].session, (it.view for it in each), instant(at))


def load_field_visibility(each: _Fields, at: datetime | None = None, **_: object) -> None:
    load_visibility(each[0].session, (it.view.dataset for it in each), instant(at))
