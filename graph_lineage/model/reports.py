"""What one run found in a dataset: its input and output facets, and the assertions among them."""

from typing import NamedTuple

from graph_lineage.model.documents import Document
from graph_lineage.model.names import identity

DELETED = Document.of(b'{"_deleted":true}')
"""Stands for a facet that a run deleted, so that its earlier events cannot bring it back by arriving late."""


class Assertion(NamedTuple):
    """A test of a dataset, or of one of its columns, with one run's result."""

    name: str
    kind: str
    column: str
    success: bool
    severity: str = ""
    expected: str = ""
    actual: str = ""

    def id_on(self, dataset_id: str) -> str:
        """The same for every run of the test."""
        return identity("assertion", dataset_id, self.name, self.kind, self.column)


class Report(NamedTuple):
    """One input or output facet."""

    facet: str
    """The id of its document."""
    assertions: tuple[Assertion, ...] = ()

    @property
    def has_failure(self) -> bool:
        return not all(each.success for each in self.assertions)


def report_slot(dataset_id: str, name: str) -> int:
    """One number for a dataset and a facet's name, which keeps the index of reports small."""
    return int(identity(dataset_id, name)[:15], 16)


def counts_for_dataset(*, run_failed: bool, has_failure: bool) -> bool:
    """Whether a report can be the dataset's latest. dbt fails a run because an assertion failed, which must show."""
    return has_failure or not run_failed
