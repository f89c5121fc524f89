"""An admin's decisions on which names are one dataset."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Context, Root
from graph_lineage.api.graphql.datasets import Dataset
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.graph.read_names import find_names
from graph_lineage.model.errors import BadInput
from graph_lineage.model.facts import Decision
from graph_lineage.model.names import DatasetName
from graph_lineage.openlineage.decisions import decision_event
from graph_lineage.services.annotations import annotation_time

One = Annotated[inputs.DatasetRef, strawberry.argument(description="A name that some event has given.")]
Other = Annotated[inputs.DatasetRef, strawberry.argument(description="Another such name.")]


@strawberry.type
class Mutation(Root):
    @resolver()
    def join_datasets(self, one: One, other: Other) -> Dataset:
        """Makes two names one dataset, for all time. On a server with keys it needs the admin scope."""
        return _decide(self.context, one, other, same=True)[0]

    @resolver()
    def separate_datasets(self, one: One, other: Other) -> list[Dataset]:
        """Keeps two names apart, whatever links them, and gives both. It needs the admin scope too."""
        return _decide(self.context, one, other, same=False)


def _decide(context: Context, *refs: inputs.DatasetRef, same: bool) -> list[Dataset]:
    one, other = (_stored_name(context, ref) for ref in refs)
    if one == other:
        raise BadInput(f"both names mean {one.name[:200]!r}; a partition or an abbreviation is no dataset of its own")
    instant = annotation_time(*(ref.require(context) for ref in refs), refused="no decision")
    context.store(decision_event(Decision(one, other, same), instant))
    context.refresh()
    return [
        Dataset(session=context.session, view=inputs.DatasetRef(**it._asdict()).require(context)) for it in (one, other)
    ]


def _stored_name(context: Context, ref: inputs.DatasetRef) -> DatasetName:
    view, name = ref.require(context), context.service.naming.dataset(ref.namespace, ref.name)
    return view.members[find_names(context.session, [name])[name]].name
