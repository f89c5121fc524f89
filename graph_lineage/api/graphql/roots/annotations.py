"""People's own tags and properties on a field."""

from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from graph_lineage.api.annotations import annotate
from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Field
from graph_lineage.api.graphql.resolving import resolver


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
        view = annotate(self.context, field, add_tags or [], remove_tags or [], properties)
        return Field(session=self.context.session, view=view)
