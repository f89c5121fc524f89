"""The steps inside a job."""

import strawberry

from graph_lineage.api.graphql.datasets import Dataset
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model import operations

strawberry.enum(operations.Kind, name="OperationType", description="Whether a step reads, transforms or writes.")


def _load_datasets(each: "list[Operation]") -> None:
    each[0].session.datasets(it.step.dataset.id for it in each if it.step.endpoint)


@strawberry.type(description="One step inside a job. Each of its outputs depends on each of its inputs.")
class Operation:
    session: strawberry.Private[ReadSession]
    step: strawberry.Private[operations.Operation]
    as_of: strawberry.Private[int]
    name: str = described("As the job reported it. For plain column lineage, the transformation's subtype.")
    type: operations.Kind = described("Whether it reads, transforms or writes.")
    description: str | None = described("The producer's own words. For a Wrangler directive, its text.")
    stage: str | None = described("The part of the job that it belongs to.")
    line: int | None = described("The line of its stage's recipe or source.")
    inputs: list[str] = described("The fields that it takes. None for a READ or a generated value.")
    origins: list[str | None] = described(
        "For each input, the name of the operation that made it. Two inputs of one name differ in this."
    )
    outputs: list[str] = described(
        "The fields that it makes and the traced field needs. None for a WRITE, a drop or a row filter."
    )
    subtype: str | None = described("For a TRANSFORM, such as IDENTITY, AGGREGATION or FILTER.")
    masking: bool = described("Whether it hides the values of its inputs.")
    approximate: bool = described("Whether its inputs or outputs are a guess.")

    @staticmethod
    def of(session: ReadSession, step: operations.Operation, as_of: int) -> "Operation":
        return Operation(
            session=session,
            step=step,
            as_of=as_of,
            name=step.name,
            type=step.kind,
            description=step.description or None,
            stage=step.stage or None,
            line=step.line or None,
            inputs=[port.name for port in step.inputs],
            origins=[port.origin or None for port in step.inputs],
            outputs=list(step.outputs),
            subtype=step.subtype if step.kind is operations.Kind.TRANSFORM else None,
            masking=step.masking,
            approximate=step.approximate,
        )

    @resolver(_load_datasets)
    def dataset(self) -> Dataset | None:
        """What a READ reads or a WRITE writes."""
        view = self.session.dataset(self.step.dataset) if self.step.endpoint else None
        return Dataset(session=self.session, view=view, as_of=self.as_of) if view else None
