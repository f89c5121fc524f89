"""A run, as the sum of its events."""

from enum import StrEnum
from typing import Any

from msgspec import Struct, field

from graph_lineage.model.catalog import RunState
from graph_lineage.model.facts import DatasetFacts, EventFacts, RunFacts
from graph_lineage.model.merging import Claims, claim, claimed, union
from graph_lineage.model.names import run_key
from graph_lineage.model.time import DAWN, FOREVER, Rank, instant_of, rank_of

SQL_FACET = "graphLineage_sql"
"""The name under which a run keeps its job's `sql` facet, which the next run may replace."""

MOST_STREAM_INPUTS = 100
"""Past this, a run that reports its progress gets a mapping of its own for its inputs, which grows with it."""


class Detail(StrEnum):
    PARENT = "parent"
    """[job id, run id]"""
    ROOT = "root"
    ERROR = "error"
    ACCESS = "access"
    """[subject, roles, approximate]"""
    PROBLEMS = "problems"


_TERMINAL = {Rank.COMPLETE: RunState.COMPLETE, Rank.ABORT: RunState.ABORT, Rank.FAIL: RunState.FAIL}


def is_bare_completion(event: EventFacts) -> bool:
    return rank_of(event.stamp) is Rank.COMPLETE and not (event.outputs and all(each.lineage for each in event.outputs))


class RunOutput(Struct, omit_defaults=True):
    named_at: int = FOREVER
    stated_at: int = FOREVER
    claims: Claims = field(default_factory=dict)
    """`schema` (a document's id), `lifecycle` ([change, old dataset's id]), and lineage documents by authority."""

    def absorb(self, stamp: int, facts: DatasetFacts) -> None:
        instant = instant_of(stamp)
        self.named_at = min(self.named_at, instant)
        if facts.lineage:
            self.stated_at = min(self.stated_at, instant)
            claim(self.claims, str(int(facts.lineage.authority)), stamp, facts.lineage.document.id)
        if facts.schema:
            claim(self.claims, "schema", stamp, facts.schema.document.id)
        if facts.lifecycle:
            claim(
                self.claims, "lifecycle", stamp, [facts.lifecycle, facts.renamed_from.id if facts.renamed_from else ""]
            )

    @property
    def lineage(self) -> str:
        for authority in "3210":
            if authority in self.claims:
                return str(self.claims[authority][1])
        return ""


class RunClaims(Struct, omit_defaults=True):
    job: str
    run_id: str
    started: int = FOREVER
    ended: int = DAWN
    """The instant of its last event so far."""
    terminal: int = 0
    streaming: bool = False
    reports_progress: bool = False
    long_stream: bool = False
    """Its inputs are too many to list here, and are only in the graph."""
    inputs: list[str] = field(default_factory=list)
    outputs: dict[str, RunOutput] = field(default_factory=dict)
    facets: Claims = field(default_factory=dict)
    details: Claims = field(default_factory=dict)
    questions: list[tuple[int, str]] = field(default_factory=list)
    """The stamp and the document's id of each START whose SQL was put off."""
    completed_bare: bool = False
    """A COMPLETE came that left lineage unstated, so the questions are to be answered."""

    def absorb(self, event: EventFacts, run: RunFacts) -> None:
        stamp, rank = event.stamp, rank_of(event.stamp)
        self.started = min(self.started, instant_of(stamp))
        self.ended = max(self.ended, instant_of(stamp))
        if rank in _TERMINAL:
            self.terminal = max(self.terminal, stamp)
        self.streaming |= run.streaming
        self.reports_progress |= run.streaming or rank is Rank.RUNNING
        self.completed_bare |= is_bare_completion(event)
        if run.question:
            self.questions = sorted({*self.questions, (stamp, run.question)})
        self.inputs = union(self.inputs, [each.name.id for each in event.inputs])
        if self.long_stream or (self.reports_progress and len(self.inputs) > MOST_STREAM_INPUTS):
            self.long_stream, self.inputs = True, []
        for output in event.outputs:
            self.outputs.setdefault(output.name.id, RunOutput()).absorb(stamp, output)
        for name, facet in run.facets.items():
            claim(self.facets, name, stamp, facet.id)
        if event.job and "sql" in event.job.facets:
            claim(self.facets, SQL_FACET, stamp, event.job.facets["sql"].id)
        for name, value in run.details.items():
            claim(self.details, name, stamp, value)

    @property
    def key(self) -> str:
        return run_key(self.job, self.run_id)

    @property
    def state(self) -> RunState:
        return _TERMINAL[rank_of(self.terminal)] if self.terminal else RunState.RUNNING

    @property
    def failed(self) -> bool:
        return self.state in (RunState.FAIL, RunState.ABORT)

    @property
    def open(self) -> bool:
        return self.streaming and not self.terminal

    def detail(self, name: Detail) -> Any:
        return claimed(self.details, name.value)

    @property
    def access(self) -> tuple[str, list[str], bool]:
        """Its subject and roles, and whether its producer left edges out."""
        subject, roles, approximate = self.detail(Detail.ACCESS) or ("", [], False)
        return subject, roles, approximate
