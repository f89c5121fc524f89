"""What a change would do, before it is merged."""

from typing import Annotated, Any

import strawberry
from strawberry.scalars import JSON

from graph_lineage.api.auth.event_guard import EventGuard
from graph_lineage.api.auth.scopes import Forbidden
from graph_lineage.api.graphql.blind_spots import BlindSpot, blind_spots_of
from graph_lineage.api.graphql.context import Context, Root
from graph_lineage.api.graphql.datasets import Dataset, Field
from graph_lineage.api.graphql.jobs import Job
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.api.graphql.roots.governance import Exposure
from graph_lineage.graph.reader import ReadSession
from graph_lineage.graph.timed_reads import TooHeavy
from graph_lineage.ingest.intake import Intake
from graph_lineage.model.errors import BadInput, TooLarge
from graph_lineage.model.time import NOW
from graph_lineage.openlineage import retractions
from graph_lineage.openlineage.admin_events import admin_facet
from graph_lineage.services.check.differences import DifferenceKind
from graph_lineage.services.check.report import Report

MOST_EVENTS = 10_000

strawberry.enum(
    DifferenceKind,
    description="ADDED and REMOVED: the field comes or goes. TYPE: its type changes. "
    "LINEAGE: its sources, its transformations or the keys of its write change. "
    "SQL: the statement that writes it changes, in a way that leaves no mark on its dataset's lineage.",
)


@strawberry.type(description="A write that needs a field which the change takes away.")
class Break:
    field: Field = described("The field that goes. `*` where its dataset goes, and no lineage names the fields read.")
    dataset: Dataset = described("The dataset that needs it.")
    job: Job | None = described("The job that writes that dataset. Null for a dataset's own definition.")
    message: str = described("For people.")


@strawberry.type(description="How a field of a stored dataset would differ.")
class Difference:
    field: Field = described("The field.")
    kind: DifferenceKind = described("What differs.")
    before: str | None = described("For TYPE, the type that it has.")
    after: str | None = described("For TYPE, the type that it would have.")


@strawberry.type(description="A dataset that would notice the change.")
class AffectedDataset:
    dataset: Dataset = described("The dataset.")
    certain: bool = described("False where it only lies downstream of a break or a blind spot.")
    owners: list[str] = described("Its own, and those of the jobs that write it.")


@strawberry.type(description="The graph as it would be, against the graph as it is.")
class ChangeReport:
    changed: list[Dataset] = described("The datasets that are new, or that the change alters or writes again.")
    differences: list[Difference] = described("By field. A field that a `*` downstream loses in turn is among them.")
    breaks: list[Break] = described("By the field that goes, then by the dataset that needs it.")
    affected: list[Field] = described("Downstream of a field that goes, or whose type or derivation changes.")
    affected_datasets: list[AffectedDataset] = described("Those of `affected` and `breaks`, then those that may be.")
    new_exposures: list[Exposure] = described("What `exposures` would list, and does not now.")
    closed_exposures: list[Exposure] = described("What it lists now, and would not.")
    blind_spots: list[BlindSpot] = described("Where there may be more breaks, affected fields or exposures.")
    complete: bool = described("Whether there is no blind spot, and no event was still on its way into the graph.")


@strawberry.type
class Query(Root):
    @resolver()
    def check_change(
        self,
        events: Annotated[
            list[JSON],
            strawberry.argument(description="OpenLineage events. They count as later than all that is stored."),
        ],
    ) -> ChangeReport:
        """What these events would break, affect and expose. Nothing is stored. Once in a request."""
        context = self.context
        if context.light:
            raise TooHeavy
        if context.has_checked:
            raise TooLarge("a request may hold only one checkChange")
        context.has_checked = True
        documents = _valid(context, events)
        report, after = context.opened.enter_context(context.service.checker.checked(context.session, documents))
        return _presented(report, context.session, after)


def _valid(context: Context, events: list[Any]) -> list[Any]:
    """One event that the webhook would refuse fails the check, since a verdict on the rest would mislead."""
    settings = context.service.settings
    if len(events) > MOST_EVENTS:
        raise TooLarge(f"the change has more than {MOST_EVENTS:,} events")
    intake, guard = Intake(settings.max_event_bytes, settings.max_json_depth), EventGuard(settings)
    for index, document in enumerate(events):
        try:
            event = intake.check(document)
        except BadInput as error:
            raise type(error)(f"events[{index}]: {error}") from None
        if reason := guard.refusal(context.request, event):
            raise Forbidden(f"events[{index}]: {reason}")
        if admin_facet(event.body) == retractions.FACET:
            raise BadInput(f"events[{index}]: a retraction cannot be checked")
    return events


def _presented(report: Report, before: ReadSession, after: ReadSession) -> ChangeReport:
    after.jobs(each.job for each in report.breaks if each.job)
    return ChangeReport(
        changed=[Dataset(session=after, view=view) for view in report.changed],
        differences=[
            Difference(field=Field(session=after, view=field), kind=kind, before=old or None, after=new or None)
            for field, kind, old, new in report.differences
        ],
        breaks=[
            Break(
                field=Field(session=after, view=field),
                dataset=Dataset(session=after, view=view),
                job=Job.of(after, job),
                message=message,
            )
            for field, view, job, message in report.breaks
        ],
        affected=[Field(session=after, view=field) for field in report.affected],
        affected_datasets=[
            AffectedDataset(dataset=Dataset(session=after, view=view), certain=certain, owners=owners)
            for view, certain, owners in report.affected_datasets
        ],
        new_exposures=[Exposure.of(after, each, NOW) for each in report.exposures.opened],
        closed_exposures=[Exposure.of(before, each, NOW) for each in report.exposures.closed],
        blind_spots=blind_spots_of(after, report.blind_spots),
        complete=not (before.stale or report.blind_spots),
    )
