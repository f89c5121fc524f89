"""Where an answer may be incomplete."""

from collections.abc import Iterable

import strawberry

from graph_lineage.api.graphql.datasets import Dataset, Field
from graph_lineage.api.graphql.jobs import Job
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import FOREVER, NOW, When, last_instant
from graph_lineage.services.lineage import blind_spots
from graph_lineage.services.lineage.blind_spots import BlindSpotKind as BlindSpotKind

strawberry.enum(
    BlindSpotKind,
    description="NO_COLUMN_LINEAGE: a write states none for an input, or leaves fields out. "
    "SQL_NOT_READ: its SQL gave none, or only part. APPROXIMATE: its edges may be missing. "
    "FIELD_REMOVED: a write reads a field that the dataset no longer has. "
    "ONLY_FAILED_RUNS: every write of the dataset in the time asked for failed. "
    "LIKELY_ALIAS: the dataset has no writer, and one with the same table name and fields has. "
    "NO_GRANTS: in an audit, protected data reaches a dataset whose readers are unknown.",
)


@strawberry.type(description="A place where the truth may go on without the answer.")
class BlindSpot:
    session: strawberry.Private[ReadSession]
    spot: strawberry.Private[blind_spots.BlindSpot]
    as_of: strawberry.Private[int] = FOREVER

    @resolver()
    def kind(self) -> BlindSpotKind:
        """What is missing."""
        return self.spot.kind

    @resolver()
    def dataset(self) -> Dataset:
        """Where it is. For a write, the dataset that it wrote."""
        return Dataset(session=self.session, view=self.spot.dataset, as_of=self.as_of)

    @resolver()
    def field(self) -> Field | None:
        """The field of that dataset, if it concerns just one."""
        return Field(session=self.session, view=self.spot.field, as_of=self.as_of) if self.spot.field else None

    @resolver()
    def sources(self) -> list[Dataset]:
        """The datasets whose data may reach `dataset` unseen here. Empty where none is known."""
        return [Dataset(session=self.session, view=view, as_of=self.as_of) for view in self.spot.sources]

    @resolver()
    def job(self) -> Job | None:
        """The job that it concerns, if any."""
        return Job.of(self.session, self.spot.job)

    @resolver()
    def message(self) -> str:
        """For people."""
        return self.spot.message


def blind_spots_of(session: ReadSession, spots: Iterable[blind_spots.BlindSpot], when: When = NOW) -> list[BlindSpot]:
    return [BlindSpot(session=session, spot=spot, as_of=last_instant(when)) for spot in spots]
