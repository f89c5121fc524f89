"""How lineage passes between a nested field, its parents and its children, and never to a sibling."""

from collections.abc import Sequence

from graph_lineage.model.dataset import FieldView
from graph_lineage.model.lineage import Flow, is_copy
from graph_lineage.services.lineage.nodes import plain

Family = tuple[FieldView, Sequence[FieldView], Sequence[FieldView]]
"""A field, the fields whose edges bear on it with itself among them, and those of them that hold it."""

_DEEPEST_UNKNOWN_PATH = 3


def relatives(field: FieldView) -> tuple[list[FieldView], list[FieldView]]:
    """The fields that hold this one, and those that it holds."""
    view = field.dataset
    catalog = view.catalog
    return (
        [view.field(key) for key in catalog.ancestors(field.key)],
        [view.field(key) for key in catalog.descendants(field.key)],
    )


def family(field: FieldView) -> Family:
    if field.known and not field.dataset.catalog.nested:
        return field, (field,), ()
    parents, children = relatives(field)
    return field, (field, *parents, *children), parents


def narrowed(far: FieldView, flow: Flow, traced: FieldView, parent: FieldView) -> FieldView:
    """A struct that is copied whole carries each child to the child of the same name.

    That child may be one that no event named. It is still followed, so that its siblings further on stay out.
    """
    path = far.name + traced.name[len(parent.name) :]
    if known := far.dataset.known_field(path):
        return known if not flow.transformations or is_copy(flow.transformations) else far
    unknown_steps = path.count(".") - far.name.count(".")
    return far.dataset.field(path) if is_copy(flow.transformations) and unknown_steps <= _DEEPEST_UNKNOWN_PATH else far


def shown(field: FieldView) -> FieldView:
    """The field that stands in an answer for this one: itself, or its nearest known parent."""
    field = plain(field)
    if field.known:
        return field
    return next((field.dataset.field(key) for key in field.dataset.catalog.ancestors(field.key)), field)
