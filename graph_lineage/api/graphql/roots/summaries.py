"""Figures for dashboards: each field is one panel, as a flat list."""

from dataclasses import asdict
from datetime import datetime

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Field
from graph_lineage.api.graphql.jobs import Job
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.paging import check_page_size
from graph_lineage.graph.read_failures import failures_by_job
from graph_lineage.model.time import At, to_datetime
from graph_lineage.services.access.exposure_counts import exposures_by_role
from graph_lineage.services.access.exposures import ExposureKind
from graph_lineage.services.lineage.summaries import coverage, most_depended_on


@strawberry.type(description="How much of a namespace has column lineage now. Dropped datasets are left out.")
class NamespaceCoverage:
    namespace: str = described("The namespace. A dataset counts once, under the name that it is shown by.")
    datasets: int = described("All its datasets.")
    derived_datasets: int = described("Those that a dataset feeds. The others are origins, with nothing to trace.")
    traced_datasets: int = described("The derived datasets with at least one traced field.")
    derived_fields: int = described("The known top-level fields of the derived datasets.")
    traced_fields: int = described("Those with an edge of their own, into them or into a field that they hold.")
    inferred_fields: int = described("The traced fields whose edges were all inferred from SQL.")

    @resolver()
    def field_coverage(self) -> float | None:
        """`tracedFields` as a share of `derivedFields`, from 0 to 1. Null without derived fields."""
        return self.traced_fields / self.derived_fields if self.derived_fields else None


@strawberry.type(description="A field, and how much is computed from it now.")
class FieldDependence:
    field: Field = described("The field.")
    dependent_fields: int = described("The fields that are one direct edge from it.")
    dependent_datasets: int = described("The datasets that hold them.")


@strawberry.type(description="How many exposures a role has.")
class RoleExposures:
    role: str = described("The role's name.")
    exposures: int = described("All of them, as `exposures(role:)` lists them.")
    downstream: int = described("Those of the kind DOWNSTREAM.")
    same_origin: int = described("Those of the kind SAME_ORIGIN.")
    no_grant: int = described("Those of the kind NO_GRANT.")
    restricted_fields: int = described("The different restricted fields whose data they give away.")


@strawberry.type(description="A job with runs that did not succeed.")
class JobFailures:
    job: Job = described("The job.")
    runs: int = described("All its runs that started in the window.")
    failed: int = described("Those that ended with FAIL.")
    aborted: int = described("Those that ended with ABORT.")
    last_failure_at: datetime = described("When the last of the failed and aborted runs started.")


@strawberry.type
class Query(Root):
    @resolver()
    def lineage_coverage(self) -> list[NamespaceCoverage]:
        """For each namespace that holds a dataset, how much of it has column lineage."""
        found = coverage(self.context.session)
        return [NamespaceCoverage(namespace=namespace, **asdict(counts)) for namespace, counts in found.items()]

    @resolver()
    def most_depended_on(
        self, namespace: inputs.NamespaceFilter = None, first: inputs.FirstArgument = 10
    ) -> list[FieldDependence]:
        """The fields from which the most others are computed, in one direct hop of the current lineage."""
        session = self.context.session
        wanted = self.context.service.naming.dataset(namespace, "").namespace if namespace else ""
        return [
            FieldDependence(
                field=Field(session=session, view=field), dependent_fields=fields, dependent_datasets=datasets
            )
            for field, fields, datasets in most_depended_on(session, wanted, check_page_size(first))
        ]

    @resolver()
    def exposures_by_role(self, at: inputs.AtArgument = None) -> list[RoleExposures]:
        """Every role that holds a grant, those with the most exposures first."""
        session, tags = self.context.session, self.context.service.settings.sensitive_tags
        return [
            RoleExposures(
                role=role,
                exposures=count.kinds.total(),
                downstream=count.kinds[ExposureKind.DOWNSTREAM],
                same_origin=count.kinds[ExposureKind.SAME_ORIGIN],
                no_grant=count.kinds[ExposureKind.NO_GRANT],
                restricted_fields=count.restricted_fields,
            )
            for role, count in exposures_by_role(session, At(inputs.instant(at)), tags).items()
        ]

    @resolver()
    def failures_by_job(
        self, window: inputs.WindowArgument = None, first: inputs.FirstArgument = 100
    ) -> list[JobFailures]:
        """The jobs with failed or aborted runs among those that started in the window, most failures first."""
        session = self.context.session
        found = failures_by_job(session, inputs.span(window))[: check_page_size(first)]
        jobs = session.jobs(each.job for each in found)
        return [
            JobFailures(
                job=Job(session=session, node=jobs[each.job]),
                runs=each.runs,
                failed=each.failed,
                aborted=each.aborted,
                last_failure_at=to_datetime(each.last_started),
            )
            for each in found
        ]
