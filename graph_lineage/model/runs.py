"""A run, as the sum of its events."""

import re
from enum import StrEnum
from typing import Any

from msgspec import Struct, field

from graph_lineage.model.arrivals import RunArrivals
from graph_lineage.model.catalog import RunState
from graph_lineage.model.facts import DatasetFacts, EventFacts, Replacement, RunFacts, ScriptFact
from graph_lineage.model.merging import Claims, claim, claimed, union
from graph_lineage.model.names import identity, run_key, run_key_prefix
from graph_lineage.model.scripts import Reading
from graph_lineage.model.time import DAWN, FOREVER, Rank, instant_of, rank_of
from graph_lineage.model.timelines import LAST_INSTANT

SQL_FACET = "graphLineage_sql"
"""The name under which a run keeps its job's `sql` facet, which the next run may replace."""

MOST_STREAM_INPUTS = 100
"""Past this, a run that reports its progress gets a mapping of its own for its inputs, which grows with it."""
_STARTS_KEPT = 8
_SCRIPTS_KEPT = 4
_NAMED_VALUE = re.compile(r"[\w.-]+=[^\W\d][^/,]*")


class Detail(StrEnum):
    PARENT = "parent"
    """[job id, run id]"""
    ROOT = "root"
    ERROR = "error"
    STACK_TRACE = "stackTrace"
    NOMINAL_TIME = "nominal"
    """[start, end], either of which may be None"""
    ACCESS = "access"
    """[subject, roles, approximate]"""
    PROBLEMS = "problems"
    PARTLY_EXTRACTED = "partlyExtracted"
    """Its producer could not work out the lineage of some statement or task."""


_TERMINAL = {Rank.COMPLETE: RunState.COMPLETE, Rank.ABORT: RunState.ABORT, Rank.FAIL: RunState.FAIL}


def _is_bare_completion(event: EventFacts) -> bool:
    has_lineage = event.script or (event.outputs and all(each.lineage for each in event.outputs))
    return rank_of(event.stamp) is Rank.COMPLETE and not has_lineage


def short_run_id(run_id: str) -> str:
    return run_key_prefix(run_id)[:12] if run_id else ""


def columns_hash(facts: DatasetFacts) -> str:
    names = facts.schema.top_level if facts.schema else facts.lineage.targets if facts.lineage else ()
    return identity(*sorted(name.casefold() for name in names))[:12]


def replacement_by(lifecycle: str, renamed: bool) -> str:
    if lifecycle == Replacement.OVERWRITE:
        return Replacement.OVERWRITE.value
    return Replacement.CREATE.value if renamed or lifecycle == Replacement.CREATE else ""


class RunOutput(Struct, omit_defaults=True):
    named_at: int = FOREVER
    stated_at: int = FOREVER
    claims: Claims = field(default_factory=dict)
    """The ids of the `schema` and, by authority, of lineage documents; the `lifecycle` as in `Write`; and more."""
    partitioned: bool = False
    """The run named the partition that it wrote."""
    slice: str = ""
    """That partition without dates and numbers. A job that writes `region=us` leaves what it wrote to `region=eu`."""
    scripts: dict[str, int] = field(default_factory=dict)
    """The ids of the last few scripts of events that list it, each with its last stamp."""
    asked_at: int = FOREVER
    deferred: tuple[int, str] | None = None
    """The stamp and the script of the last START that put its SQL off."""

    def absorb(self, stamp: int, facts: DatasetFacts, script: ScriptFact | None, *, adds_up: bool) -> None:
        instant = instant_of(stamp)
        self.named_at = min(self.named_at, instant)
        if script and script.deferred:
            self.deferred = max(self.deferred or (0, ""), (stamp, script.id))
        elif script:
            self.asked_at, self.scripts[script.id] = (
                min(self.asked_at, instant),
                max(stamp, self.scripts.get(script.id, 0)),
            )
            self.scripts = dict(sorted(self.scripts.items(), key=lambda each: each[::-1])[-_SCRIPTS_KEPT:])
        if facts.lineage:
            self.stated_at = min(self.stated_at, instant)
            claim(self.claims, str(int(facts.lineage.authority)), stamp, facts.lineage.document.id)
        if facts.schema:
            claim(self.claims, "schema", stamp, facts.schema.document.id)
        if facts.lifecycle or facts.renamed_from:
            old_name = facts.renamed_from.id if facts.renamed_from and facts.renamed_from != facts.name else ""
            claim(self.claims, "lifecycle", stamp, [facts.lifecycle, old_name, facts.maybe_renamed])
        if facts.replaces is not None:
            claim(self.claims, "replaces", stamp, facts.replaces.value)
        if facts.pairing:
            claim(self.claims, "pairing", stamp, facts.pairing)
        if adds_up:
            claim(self.claims, "columns", stamp, columns_hash(facts))
        if facts.usage and facts.usage.partition:
            self.partitioned, self.slice = True, max(self.slice, "/".join(_NAMED_VALUE.findall(facts.usage.partition)))

    @property
    def replacement(self) -> str:
        if self.partitioned:
            return ""
        if "replaces" in self.claims:
            return str(claimed(self.claims, "replaces"))
        lifecycle, old_name, maybe = claimed(self.claims, "lifecycle") or ("", "", False)
        return replacement_by(lifecycle, bool(old_name) and not maybe)

    @property
    def stated(self) -> tuple[int, int, str] | None:
        """The authority, the stamp and the id of the lineage that wins among those that events stated."""
        return next(((int(it), self.claims[it][0], self.claims[it][1]) for it in "3210" if it in self.claims), None)


class Snapshot(Struct, omit_defaults=True):
    """What some events of a run listed, each as all that it read and wrote then."""

    first: int
    last: int
    inputs: list[str]
    outputs: dict[str, RunOutput] = field(default_factory=dict)


class RunClaims(Struct, omit_defaults=True):
    job: str
    run_id: str
    started: int = FOREVER
    ended: int = DAWN
    """The instant of its last event so far."""
    last_starts: list[int] = field(default_factory=list)
    last_completion: int = 0
    last_failure: int = 0
    """Stamps, like the two before."""
    writer: str = ""
    adds_up: bool = False
    streaming: bool = False
    reports_progress: bool = False
    long_stream: bool = False
    """Its inputs are too many to list here, and are only in the graph."""
    inputs: list[str] = field(default_factory=list)
    pairings: dict[str, str] = field(default_factory=dict)
    """Inputs that are not in the list above, each with its word."""
    outputs: dict[str, RunOutput] = field(default_factory=dict)
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    facets: Claims = field(default_factory=dict)
    details: Claims = field(default_factory=dict)
    completed_bare: bool = False
    """A COMPLETE came that left lineage unstated, so the SQL that a START put off is to be read."""
    readings: dict[str, Reading] = field(default_factory=dict)
    """By the id of the script."""
    arrivals: RunArrivals = field(default_factory=RunArrivals)
    reports: bool = False
    """It has input or output facets. They are only in the graph, as a stream may have any number."""

    def absorb(self, event: EventFacts, run: RunFacts) -> None:
        stamp, rank = event.stamp, rank_of(event.stamp)
        self.started = min(self.started, instant_of(stamp))
        self.ended = max(self.ended, instant_of(stamp))
        if event.arrival:
            self.arrivals.add(event.arrival)
        if rank is Rank.START:
            self.last_starts = sorted({*self.last_starts, stamp})[-_STARTS_KEPT:]
        elif rank is Rank.COMPLETE:
            self.last_completion = max(self.last_completion, stamp)
        elif rank in _TERMINAL:
            self.last_failure = max(self.last_failure, stamp)
        self.writer = max(self.writer, run.semantics.writer)
        self.adds_up |= run.semantics.adds_up
        self.streaming |= run.streaming
        self.reports_progress |= run.streaming or rank is Rank.RUNNING
        self.completed_bare |= _is_bare_completion(event)
        self.reports |= any(each.reports for each in (*event.inputs, *event.outputs))
        self.inputs = union(self.inputs, [each.name.id for each in event.inputs if not each.pairing])
        for each in event.inputs:
            if each.pairing:
                self.pairings[each.name.id] = max(each.pairing, self.pairings.get(each.name.id, ""))
        if self.long_stream or (self.reports_progress and len(self.inputs) > MOST_STREAM_INPUTS):
            self.long_stream, self.inputs = True, []
        for output in event.outputs:
            known = self.outputs.setdefault(output.name.id, RunOutput())
            known.absorb(stamp, output, event.script, adds_up=run.semantics.adds_up)
        if run.semantics.snapshots and event.outputs:
            self._absorb_snapshot(event)
        for name, facet in run.facets.items():
            claim(self.facets, name, stamp, facet.id)
        if event.job and "sql" in event.job.facets:
            claim(self.facets, SQL_FACET, stamp, event.job.facets["sql"].id)
        for name, value in run.details.items():
            claim(self.details, name, stamp, value)

    def _absorb_snapshot(self, event: EventFacts) -> None:
        instant, inputs = instant_of(event.stamp), sorted({each.name.id for each in event.inputs})
        written = sorted((each.name.id, each.lineage.document.id if each.lineage else "") for each in event.outputs)
        key = identity(inputs, written, event.script.id if event.script else "")
        snapshot = self.snapshots.setdefault(key, Snapshot(instant, instant, inputs))
        snapshot.first, snapshot.last = min(snapshot.first, instant), max(snapshot.last, instant)
        for output in event.outputs:
            known = snapshot.outputs.setdefault(output.name.id, RunOutput())
            known.absorb(event.stamp, output, event.script, adds_up=False)

    def scripts(self) -> dict[str, int]:
        """Those to be read, each with the instant of its schemas. For a START's it is the end, which may bring some."""
        found: dict[str, int] = {}
        for output in self._all_outputs():
            for script, stamp in self._scripts_of(output):
                sent = self.last_completion if (stamp, script) == output.deferred else stamp
                found[script] = max(found.get(script, DAWN), min(instant_of(max(sent, stamp)), LAST_INSTANT))
        return found

    @property
    def first_asked(self) -> int:
        return min(LAST_INSTANT, *map(self._asked_at, self._all_outputs()))

    def lineage_of(self, output_id: str, output: RunOutput) -> tuple[str, int]:
        """The id of the lineage that counts, if there is any, and since when the run has stated some."""
        found = [(stated[0], (stated[1], False), stated[2], output.stated_at)] if (stated := output.stated) else []
        for script, stamp in self._scripts_of(output):
            if (reading := self.readings.get(script)) and (read := reading.lineages.get(output_id)):
                # An answer holds all that its event stated, so it outranks that.
                found.append((read[0], (stamp, True), read[1], self._asked_at(output) if read[0] >= 0 else FOREVER))
        since = min((each[3] for each in found), default=FOREVER)
        return max(found)[2] if found else "", output.named_at if since == FOREVER else since

    def _all_outputs(self) -> list[RunOutput]:
        return [*self.outputs.values(), *(it for each in self.snapshots.values() for it in each.outputs.values())]

    def _scripts_of(self, output: RunOutput) -> list[tuple[str, int]]:
        deferred = [output.deferred[::-1]] if output.deferred and self.completed_bare else []
        return [*output.scripts.items(), *deferred]

    def _asked_at(self, output: RunOutput) -> int:
        return min([output.asked_at, *(instant_of(stamp) for _, stamp in self._scripts_of(output))])

    @property
    def terminal(self) -> int:
        """The stamp of the event that decides. Spark follows a FAIL with a COMPLETE, which needs a START between."""
        is_retried = any(self.last_failure < start < self.last_completion for start in self.last_starts)
        return self.last_completion if is_retried or not self.last_failure else self.last_failure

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
    def wrote_nothing(self) -> bool:
        """A batch that fails leaves nothing. A stream that fails leaves what it had written."""
        return self.failed and not self.streaming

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
