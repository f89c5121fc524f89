"""Runs, and which mappings they applied."""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from msgspec import structs

from graph_lineage.graph.arrival_properties import arrival_row
from graph_lineage.graph.datetimes import to_text
from graph_lineage.graph.write.facets import FacetChanges
from graph_lineage.graph.write.mappings import MappingChanges
from graph_lineage.graph.write.workspace import Workspace, decode_outline
from graph_lineage.model.catalog import RunName
from graph_lineage.model.claims import JobClaims
from graph_lineage.model.facts import EventFacts, Usage
from graph_lineage.model.mappings import Application, Mapping, Runs
from graph_lineage.model.merging import claimed
from graph_lineage.model.names import identity
from graph_lineage.model.runs import Detail, RunClaims
from graph_lineage.model.time import FOREVER
from graph_lineage.model.writes import applications_of

Value = TypeVar("Value")
EventsByRun = dict[str, list[EventFacts]]
_Applications = dict[Mapping, Application]


def by_run(events: Sequence[EventFacts]) -> EventsByRun:
    found: EventsByRun = {}
    for event in events:
        if event.run:
            found.setdefault(event.run_key, []).append(event)
    return found


def load_runs(space: Workspace, keys: Collection[str]) -> dict[str, RunClaims]:
    """Those that are stored, as they were before this batch."""
    space.runs.load(keys)
    stored = {key: claims for key in keys if (claims := space.runs.before(key, RunClaims))}
    lineages = {claims.lineage_of(*each)[0] for claims in stored.values() for each in claims.outputs.items()}
    space.documents.load(lineages - space.outlines.keys() - {""}, decode_outline)
    return stored


def absorb_events(space: Workspace, runs: EventsByRun) -> dict[str, RunClaims]:
    found = {}
    for key, events in runs.items():
        assert events[0].job and events[0].run
        claims = found[key] = space.runs.edit(key, RunClaims, events[0].job.name.id, events[0].run.id)
        for event in events:
            assert event.run
            claims.absorb(event, event.run)
    return found


class RunChanges:
    def __init__(self, space: Workspace, facets: FacetChanges, mappings: MappingChanges) -> None:
        self._space, self._facets, self._mappings = space, facets, mappings
        self._applied: dict[str, tuple[_Applications, _Applications]] = {}
        """By run, its applications before this batch and after it."""

    def add(self, runs: EventsByRun) -> None:
        """Their claims have absorbed the events. A run with none has had its SQL read again."""
        space = self._space
        stored = load_runs(space, runs)
        space.claims.load(each.job for each in stored.values())
        listed = self._listed_inputs({key: runs[key] for key, before in stored.items() if before.long_stream})
        for key, events in runs.items():
            claims, before = space.runs.edit(key, RunClaims), stored.get(key)
            self._applied[key] = (
                applications_of(before, space.outline) if before else {},
                applications_of(claims, space.outline),
            )
            space.touched.update(claims.outputs)
            self._save(key, before, claims, runs)
            read = {*listed.get(key, ()), *before.inputs, *before.pairings} if before else set()
            self._link_datasets(key, events, before, read)
        self._apply()

    def delete(self, runs: dict[str, RunClaims]) -> None:
        space = self._space
        for key, claims in runs.items():
            self._applied[key] = (applications_of(claims, space.outline), {})
            space.runs.delete(key)
            space.queue("delete_runs", id=key)
            for name in claims.facets:
                space.queue_once("delete_unused_facets", claimed(claims.facets, name))
        self._apply()

    def _listed_inputs(self, streams: EventsByRun) -> dict[str, set[str]]:
        """Which of these events' inputs their runs have listed before."""
        pairs = {(key, each.name.id) for key, events in streams.items() for event in events for each in event.inputs}
        listed: dict[str, set[str]] = {}
        for key, dataset in self._space.execute("read/listed_inputs", rows=[{"id": a, "dataset": b} for a, b in pairs]):
            listed.setdefault(key, set()).add(dataset)
        return listed

    def _save(self, key: str, before: RunClaims | None, claims: RunClaims, batch: EventsByRun) -> None:
        space, (subject, roles, approximate) = self._space, claims.access
        parent, root = (RunName(*(claims.detail(it) or ("", ""))) for it in (Detail.PARENT, Detail.ROOT))
        nominal = claims.detail(Detail.NOMINAL_TIME) or (None, None)
        nominal_start, nominal_end = (None if each is None else to_text(each) for each in nominal)
        space.queue(
            "update_runs" if before else "create_runs",
            id=key,
            runId=claims.run_id,
            job=claims.job,
            state="OPEN" if claims.open else claims.state.value,
            **_times(claims.started, claims.ended),
            subject=subject or None,
            roles=roles,
            approximate=approximate,
            error=claims.detail(Detail.ERROR) or None,
            failedAt=claims.ended if claims.failed else None,
            stackTrace=claims.detail(Detail.STACK_TRACE) or None,
            nominalStartTime=nominal_start,
            nominalEndTime=nominal_end,
            problems=claims.detail(Detail.PROBLEMS) or [],
            parentKey=parent.key if parent.run_id else None,
            parentJob=parent.job or None,
            parentRunId=parent.run_id or None,
            rootJob=root.job or None,
            rootRunId=root.run_id or None,
            **arrival_row(claims.arrivals.shown),
            **space.runs.properties(key, space.claims.edit(claims.job, JobClaims)),
        )
        self._facets.relink("run", key, before.facets if before else {}, claims.facets)
        old_parent = RunName(*((before and before.detail(Detail.PARENT)) or ("", "")))
        if not before:
            space.queue("link_run_children", id=key)
        if old_parent.run_id and parent != old_parent:
            space.queue("unlink_runs", id=key, type="CHILD_OF", name="", other="")
        # A parent that is new in this batch finds its children itself.
        if parent.run_id and parent != old_parent and not (parent.key in batch and space.runs.is_new(parent.key)):
            space.queue("link_run_parents", id=key, parent=parent.key)

    def _link_datasets(self, key: str, events: list[EventFacts], before: RunClaims | None, read: set[str]) -> None:
        space, (old, new) = self._space, self._applied[key]
        streams = [self._mappings.id_of(each) for each in old.keys() & new.keys() if each.run]
        for side, known in (("input", read), ("output", before.outputs.keys() if before else set())):
            listed = [(event.stamp, facts) for event in events for facts in getattr(event, f"{side}s")]
            for dataset in {facts.name.id for _, facts in listed} - known:
                space.queue(f"link_{side}s", id=key, dataset=dataset)
                for mapping_id in streams if side == "input" else ():
                    space.queue("extend_stream_feeds", mapping=mapping_id, source=dataset)
                    space.changed.add(dataset)
            self._save_usage(key, side, [(stamp, facts.name.id, facts.usage) for stamp, facts in listed if facts.usage])

    def _save_usage(self, key: str, side: str, stated: list[tuple[int, str, Usage]]) -> None:
        """The counts and the partition each come from the last event that gives them."""
        counts = [(at, it, (used.rows, used.bytes)) for at, it, used in stated if used[:2] != (None, None)]
        for dataset, (weight, (rows, size)) in _latest(counts).items():
            self._space.queue(f"measure_{side}s", id=key, dataset=dataset, weight=weight, rowCount=rows, size=size)
        partitions = [(at, it, used.partition) for at, it, used in stated if used.partition]
        for dataset, (weight, partition) in _latest(partitions).items():
            self._space.queue(f"set_{side}_partitions", id=key, dataset=dataset, weight=weight, part=partition)

    def _apply(self) -> None:
        space, mappings = self._space, self._mappings
        changed = {key: (_without(old, new), _without(new, old)) for key, (old, new) in self._applied.items()}
        mappings.load(mapping for pair in changed.values() for applications in pair for mapping in applications)
        withdrawn = {
            (key, mapping): application
            for key, (old, new) in changed.items()
            for mapping, application in old.items()
            if not _has_grown(application, new.get(mapping))
        }
        self._withdraw(withdrawn)
        for key, (old, new) in changed.items():
            for applications, present in ((old, False), (new, True)):
                for mapping, application in applications.items():
                    mappings.set_entries(mapping, application, key, present)
            for mapping, application in new.items():
                claims = mappings.edit(mapping)
                claims.runs = claims.runs.including(application)
                is_kept = mapping in old and (key, mapping) not in withdrawn
                claims.open_runs += application.open - (is_kept and old[mapping].open)
                space.queue(
                    "update_applications" if is_kept else "create_applications",
                    id=key,
                    mapping=mappings.id_of(mapping),
                    **_times(application.started, application.ended),
                    statedAt=application.stated,
                    open=application.open,
                    sqlFacet=application.sql or None,
                )

    def _withdraw(self, withdrawn: dict[tuple[str, Mapping], Application]) -> None:
        """A summary can only widen, so it is taken again from the applications that are left."""
        space, mappings = self._space, self._mappings
        space.execute(
            "write/delete_applications", rows=[{"id": key, "mapping": mappings.id_of(it)} for key, it in withdrawn]
        )
        shrunk = {mappings.id_of(mapping): mappings.edit(mapping) for _, mapping in withdrawn}
        stale = set()
        for (_, mapping), run in withdrawn.items():
            claims = mappings.edit(mapping)
            claims.open_runs -= run.open
            if not claims.open_runs:
                claims.runs = structs.replace(claims.runs, open_since=FOREVER)
            if claims.runs.rests_on(run) or (run.open and run.started == claims.runs.open_since):
                stale.add(mappings.id_of(mapping))
        for mapping_id in stale:
            shrunk[mapping_id].runs = Runs()
        for mapping_id, started, stated, longest, open_since in space.execute("read/run_summaries", ids=list(stale)):
            shrunk[mapping_id].runs = Runs(started, stated, 0, longest, FOREVER if open_since is None else open_since)
        last = {row[0]: row[1:] for row in space.execute("read/last_applications", rows=[{"id": it} for it in shrunk])}
        for mapping_id, claims in shrunk.items():
            ended, sql = last.get(mapping_id, (None, None))
            claims.runs = (
                Runs() if ended is None else structs.replace(claims.runs, last_ended=ended, last_sql=sql or "")
            )


def _without(applications: _Applications, others: _Applications) -> _Applications:
    return {mapping: each for mapping, each in applications.items() if others.get(mapping) != each}


def _has_grown(old: Application, new: Application | None) -> bool:
    if new is None or new.sql != old.sql or new.open < old.open:
        return False
    return new.started <= old.started and new.stated <= old.stated and new.ended >= old.ended


def _times(started: int, ended: int) -> dict[str, Any]:
    return {"startedAt": started, "endedAt": ended, "startTime": to_text(started), "endTime": to_text(ended)}


def _latest(stated: list[tuple[int, str, Value]]) -> dict[str, tuple[str, Value]]:
    """By dataset, the winning value with its weight: text that sorts by time, and then by content."""
    weighed = ((f"{stamp:016x}{identity(value)[:8]}", dataset, value) for stamp, dataset, value in stated)
    return {dataset: (weight, value) for weight, dataset, value in sorted(weighed, key=lambda each: each[0])}
