"""The steps inside a job."""

import strawberry

from graph_lineage.api.graphql.datasets import Dataset
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model import operations

strawberry.enum(operations.Kind, name="OperationType", description="Whether a step reads, transforms or writes.")


def _load_datasets(each: "list[Operation]") -> None:
    each[0].session.datasets(it.step.dataset.id for it in each if it.step.endpoint)


@strawberry.type(description="One step inside a job. Each of its outputs depends on each of its inputs.")
class Operation:
    session: strawberry.Private[ReadSession]
    step: strawberry.Private[operations.Operation]

    @resolver()
    def name(self) -> str:
        """As the job reported it. For plain column lineage, the transformation's subtype."""
        return self.step.name

    @resolver()
    def type(self) -> operations.Kind:
        """Whether it reads, transforms or writes."""
        return self.step.kind

    @resolver()
    def description(self) -> str | None:
        """The producer's own words. For a Wrangler directive, its text."""
        return self.step.description or None

    @resolver()
    def stage(self) -> str | None:
        """The part of the job that it belongs to."""
        return self.step.stage or None

    @resolver()
    def line(self) -> int | None:
        """The line of its stage's recipe or source."""
        return self.step.line or None

    @resolver()
    def inputs(self) -> list[str]:
        """The fields that it takes. None for a READ or a generated value."""
        return [port.name for port in self.step.inputs]

    @resolver()
    def origins(self) -> list[str | None]:
        """For each input, the name of the operation that made it. Two inputs of one name differ in this."""
        return [port.origin or None for port in self.step.inputs]

    @resolver()
    def outputs(self) -> list[str]:
        """The fields that it makes and the traced field needs. None for a WRITE, a drop or a row filter."""
        return list(self.step.outputs)

    @resolver(_load_datasets)
    def dataset(self) -> Dataset | None:
        """What a READ reads or a WRITE writes."""
        view = self.session.dataset(self.step.dataset) if self.step.endpoint else None
        return Dataset(session=self.session, view=view) if view else None

    @resolver()
    def subtype(self) -> str | None:
        """For a TRANSFORM, such as IDENTITY, AGGREGATION or FILTER."""
        return self.step.subtype if self.step.kind is operations.Kind.TRANSFORM else None

    @resolver()
    def masking(self) -> bool:
        """Whether it hides the values of its inputs."""
        return self.step.masking

    @resolver()
    def approximate(self) -> bool:
        """Whether its inputs or outputs are a guess."""
        return self.step.approximate
