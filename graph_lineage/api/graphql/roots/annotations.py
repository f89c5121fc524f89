"""People's own tags and properties on a field."""

from datetime import UTC, datetime
from typing import Annotated

import orjson
import strawberry
from strawberry.scalars import JSON

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Field
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.model.errors import BadInput, TooLarge
from graph_lineage.model.time import FOREVER, to_instant
from graph_lineage.openlineage.notes import note_event

LONGEST_NAME = 256
LARGEST_ANNOTATION = 64 * 1024


@strawberry.type
class Mutation(Root):
    @resolver()
    def annotate_field(
        self,
        field: Annotated[inputs.FieldRef, strawberry.argument(description="The field to annotate.")],
        add_tags: Annotated[list[str] | None, strawberry.argument(description="Tags to put on it.")] = None,
        remove_tags: Annotated[
            list[str] | None, strawberry.argument(description="Tags to take off. A producer's own tags stay.")
        ] = None,
        properties: Annotated[
            JSON | None, strawberry.argument(description="An object to merge into its properties. Null removes one.")
        ] = None,
    ) -> Field:
        """Puts people's own tags and properties on a field. On a server with keys it needs the admin scope."""
        context = self.context
        added, removed = add_tags or [], remove_tags or []
        noted = _checked(added, removed, properties, context.service.settings.role_prefix)
        view = field.require(context)
        if added or removed or noted:
            # The latest note wins, so this one must be later than the rest whatever the clocks said then.
            instant = max(to_instant(datetime.now(UTC)), view.dataset.annotated_at + 1)
            if instant >= FOREVER:
                raise BadInput("a note on this dataset is dated at the last possible time, so none can follow it")
            context.server.ingest([note_event(view.dataset.name, view.name, instant, added, removed, noted)])
            context.refresh()
        return Field(session=context.session, view=field.require(context))


def _checked(added: list[str], removed: list[str], properties: object, role_prefix: str) -> dict[str, object]:
    if not isinstance(properties, dict | None):
        raise BadInput("properties must be an object")
    noted = properties or {}
    if not all(name.strip() and len(name) <= LONGEST_NAME for name in (*added, *removed, *noted)):
        raise BadInput(f"the name of a tag or a property must have from 1 to {LONGEST_NAME} characters")
    if both := set(added) & set(removed):
        raise BadInput(f"the tag {min(both)!r} is both added and removed")
    if any(tag.startswith(role_prefix) for tag in added):
        raise BadInput(f"tags that start with {role_prefix} are grants, which only producers state")
    try:
        size = len(orjson.dumps([added, removed, noted]))
    except orjson.JSONEncodeError as error:
        raise BadInput(f"the properties cannot be stored: {error}") from error
    if size > LARGEST_ANNOTATION:
        raise TooLarge(f"one annotation may hold at most {LARGEST_ANNOTATION // 1024} kB")
    return noted
