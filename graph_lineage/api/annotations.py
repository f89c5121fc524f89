"""Annotating a field, for GraphQL and CDAP's routes alike."""

from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.inputs import FieldRef
from graph_lineage.model.dataset import FieldView
from graph_lineage.openlineage.notes import note_event
from graph_lineage.services.annotations import annotation_time, check_annotation


def annotate(context: Context, field: FieldRef, added: list[str], removed: list[str], given: object) -> FieldView:
    """Store the annotation as an event, and give the field as it is afterwards."""
    properties = check_annotation(added, removed, given, context.service.settings.role_prefix)
    view = field.require(context)
    if added or removed or properties:
        instant = annotation_time(view.dataset)
        context.store(note_event(view.dataset.name, view.name, instant, added, removed, properties))
        context.refresh()
    return field.require(context)
