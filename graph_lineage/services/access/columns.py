"""The fields that a dataset holds, which can be more than its schema lists."""

from collections.abc import Collection

from graph_lineage.graph.read_blind_spots import absent_fields
from graph_lineage.graph.read_lineage import Links, writes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import At, Window


def never_listed(session: ReadSession, views: Collection[DatasetView], instant: int) -> dict[DatasetView, set[str]]:
    """For the datasets that have a schema and any such, the keys of the fields that only other facets have named."""
    describer = session.describer
    describer.load_schemas(views, instant)
    wider = [view for view in views if 0 < len(describer.columns(view, instant)) < len(view.catalog.names)]
    listed = describer.load_ever_listed(wider, instant)
    unlisted = {view: view.catalog.names.keys() - listed[view] for view in wider}
    # A part of a listed struct is no column of its own.
    return {
        view: found
        for view, keys in unlisted.items()
        if (found := {key for key in keys if listed[view].isdisjoint(view.catalog.ancestors(key))})
    }


def fields_held(
    session: ReadSession, views: Collection[DatasetView], instant: int
) -> dict[DatasetView, list[FieldView]]:
    """Its schema's fields, then those that a write in force has added: a run does not change a definition's schema."""
    unlisted = never_listed(session, views, instant)
    held = {view: session.describer.fields(view, instant) for view in views}
    found = writes(session, unlisted, At(instant))
    for view, keys in unlisted.items():
        written = {view.catalog.key(name) for mapping in found[view].fields for name in mapping.targets}
        held[view] += map(view.field, sorted(keys & written))
    return held


def unlisted_but_read(session: ReadSession, views: Collection[DatasetView], instant: int) -> set[FieldView]:
    """The fields that no schema lists, but that a write in force has read. Its copies of them are still there."""
    fields = [view.field(key) for view, keys in never_listed(session, views, instant).items() for key in keys]
    nodes = (node for field in fields for node in field.node_ids)
    readers = Links(session, At(instant)).of_fields(nodes, backward=False)
    return {field for field in fields if any(readers[node] for node in field.node_ids)}


def fields_removed(session: ReadSession, views: Collection[DatasetView], instant: int) -> set[FieldView]:
    """Those that have left the schema, and that no run has written since. Earlier edges into them stay in force."""
    absent = absent_fields(session, views, At(instant))
    narrowed = [view for view in views if absent[view].removed]
    found, gone = writes(session, narrowed, At(instant)), set[FieldView]()
    for view in narrowed:
        later = (it for it in found[view].fields if it.defined or it.runs.overlap(Window(absent[view].since)))
        gone |= set(map(view.field, absent[view].removed)) - {view.field(name) for it in later for name in it.targets}
    return gone
