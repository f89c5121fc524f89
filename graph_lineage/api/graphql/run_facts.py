"""What one run found in the datasets that it read and wrote."""

from __future__ import annotations

import strawberry
from strawberry.scalars import JSON

from graph_lineage.api.graphql.datasets import Dataset, Field
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.services.run_facts import AssertionResult, DatasetUse, load_use_facets, use_facets


@strawberry.type(description="One run's read or write of a dataset, with that run's own figures.")
class RunDataset:
    session: strawberry.Private[ReadSession]
    use: strawberry.Private[DatasetUse]
    as_of: strawberry.Private[int]

    @resolver()
    def dataset(self) -> Dataset:
        """The dataset."""
        return Dataset(session=self.session, view=self.use.dataset, as_of=self.as_of)

    @resolver()
    def row_count(self) -> float | None:
        """From the run's statistics or quality metrics. A float, since `Int` has 32 bits."""
        return self.use.usage.rows

    @resolver()
    def bytes(self) -> float | None:
        """From the run's statistics or quality metrics."""
        return self.use.usage.bytes

    @resolver()
    def partition(self) -> str | None:
        """The partitions that the run named, separated by commas."""
        return self.use.usage.partition or None

    @resolver(lambda each: load_use_facets(each[0].session, [it.use for it in each]))
    def facets(self) -> JSON:
        """The run's last of each input or output facet, as it was sent but for its secrets."""
        return JSON(use_facets(self.session, self.use))


@strawberry.type(description="One run's result of a data quality test, such as a dbt test or an expectation.")
class Assertion:
    session: strawberry.Private[ReadSession]
    result: strawberry.Private[AssertionResult]
    as_of: strawberry.Private[int]

    @resolver()
    def name(self) -> str:
        """The test's name or, if it has none, its kind."""
        return self.result.assertion.name

    @resolver()
    def kind(self) -> str | None:
        """Such as `not_null` or `expect_column_values_to_be_unique`."""
        return self.result.assertion.kind or None

    @resolver()
    def dataset(self) -> Dataset:
        """The dataset that was tested."""
        return Dataset(session=self.session, view=self.result.dataset, as_of=self.as_of)

    @resolver()
    def field(self) -> Field | None:
        """Null for a test of the whole dataset, or if `column` is none of the dataset's known fields."""
        view = self.result.field
        return Field(session=self.session, view=view, as_of=self.as_of) if view else None

    @resolver()
    def column(self) -> str | None:
        """As the test names it, which may be an expression."""
        return self.result.assertion.column or None

    @resolver()
    def success(self) -> bool:
        """False if it found a fault, also where that was only a warning."""
        return self.result.assertion.success

    @resolver()
    def severity(self) -> str | None:
        """Usually `error` or `warn`."""
        return self.result.assertion.severity or None

    @resolver()
    def expected(self) -> str | None:
        """The value or threshold that it expects."""
        return self.result.assertion.expected or None

    @resolver()
    def actual(self) -> str | None:
        """The value that it found. dbt gives the number of failing rows."""
        return self.result.assertion.actual or None
