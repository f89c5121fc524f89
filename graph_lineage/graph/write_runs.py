"""Writes runs, and which mappings they applied."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from graph_lineage.graph.drawing import NewRun, application_row, create_runs, link_rows, run_row
from graph_lineage.graph.packing import unpack
from graph_lineage.graph.workspace import Workspace, decode_outline
from graph_lineage.graph.write_mappings import MappingChanges
from graph_lineage.model.facts import EventFacts, JobFacts, RunFacts
from graph_lineage.model.mappings import Application, Mapping, Runs
from graph_lineage.model.names import run_key
from graph_lineage.model.runs import RunRecord, is_bare_completion
from graph_lineage.model.time import FOREVER
from graph_lineage.model.writes import applications_of

_Applied = tuple[str, Mapping, Application]


class BatchRuns(NamedTuple):
    events: dict[str, list[EventFacts]]
    stored: dict[str, RunRecord]


def load_runs(space: Workspace, events: Sequence[EventFacts]) -> BatchRuns:
    by_run: dict[str, list[EventFacts]] = {}
    for event in events:
        if event.run and event.job:
            by_run.setdefault(run_key(event.job.name.id, event.run.id), []).append(event)
    rows = space.run("read/runs", ids=list(by_run))
    return BatchRuns(by_run, {key: RunRecord.decode(unpack(packed)) for key, packed in rows})


def answer_questions(space: Workspace, runs: BatchRuns) -> list[EventFacts]:
    """Read the SQL that was put off, for runs that have completed without lineage. Each answer is one more event."""
    due: list[tuple[list[EventFacts], int, str]] = []
    for key, events in runs.events.items():
        stored = runs.stored.get(key)
        if (stored and stored.completed_bare) or any(map(is_bare_completion, events)):
            asked = {(event.stamp, event.run.question) for event in events if event.run and event.run.question}
            asked.update(map(tuple, stored.questions if stored and not stored.completed_bare else ()))
            due.extend((events, stamp, question) for stamp, question in asked)
    questions = space.documents.many({question for _, _, question in due}, bytes)
    answers = []
    for events, stamp, question in due:
        job, run = events[0].job, events[0].run
        if job and run and run.answer:
            answers.append(run.answer(stamp, questions[question]))
            answers[-1].job, answers[-1].run = JobFacts(job.name), RunFacts(run.id)
            events.append(answers[-1])
    return answers


class RunChanges:
    def __init__(self, space: Workspace, runs: BatchRuns, mappings: MappingChanges) -> None:
        by_run, stored = runs
        self._space = space
        later = ("update_runs", "link_inputs", "link_outputs", "create_applications", "update_applications")
        self._rows: dict[str, list[dict[str, Any]]] = {statement: [] for statement in later}
        self._new: dict[str, NewRun] = {}
        self._added: list[_Applied] = []
        self._grown: list[_Applied] = []
        self._withdrawn: list[_Applied] = []
        earlier = {each.lineage for record in stored.values() for each in record.outputs.values() if each.lineage}
        space.documents.many(earlier - space.outlines.keys(), decode_outline)
        for key, own_events in by_run.items():
            if key in stored:
                self._merge(key, stored[key], own_events)
            else:
                self._add(key, own_events)
        self._apply(mappings)

    def _add(self, key: str, events: list[EventFacts]) -> None:
        assert events[0].job and events[0].run
        record = _absorbing(RunRecord(events[0].job.name.id, events[0].run.id), events)
        self._new[key] = NewRun(key, record, {})
        self._added += [(key, *each) for each in applications_of(record, self._space.outline).items()]

    def _merge(self, key: str, record: RunRecord, events: list[EventFacts]) -> None:
        applied_before = applications_of(record, self._space.outline)
        inputs_before, outputs_before = set(record.inputs), set(record.outputs)
        self._rows["update_runs"].append(run_row(key, _absorbing(record, events)))
        self._rows["link_inputs"] += link_rows(key, set(record.inputs) - inputs_before)
        self._rows["link_outputs"] += link_rows(key, record.outputs.keys() - outputs_before)
        for mapping, now in applications_of(record, self._space.outline).items():
            before = applied_before.get(mapping)
            # A summary can only widen. When an open run ends, it has to be summed up again without the run.
            if before is None or (before.open and not now.open):
                self._added.append((key, mapping, now))
            elif applied_before.pop(mapping) != now:
                self._grown.append((key, mapping, now))
        self._withdrawn.extend((key, mapping, before) for mapping, before in applied_before.items())

    def _apply(self, mappings: MappingChanges) -> None:
        space = self._space
        space.datasets.load({mapping.output for _, mapping, _ in (*self._added, *self._grown, *self._withdrawn)})
        withdrawn = [(key, mappings.stored(mapping)) for key, mapping, _ in self._withdrawn]
        space.run("write/delete_applications", rows=[{"run": key, "mapping": each.id} for key, each in withdrawn])
        shrunk = {each.id: each for _, each in withdrawn}
        for each in shrunk.values():
            each.runs = Runs()
        for mapping_id, *summary, open_since in space.run("read/run_summaries", ids=list(shrunk)):
            shrunk[mapping_id].runs = Runs._make((*summary, FOREVER if open_since is None else open_since))
        for statement, applied in (("create_applications", self._added), ("update_applications", self._grown)):
            for key, mapping, application in applied:
                stored = mappings.stored(mapping)
                stored.runs = stored.runs.including(application)
                if new := self._new.get(key):
                    new.applications[stored.id] = application
                else:
                    self._rows[statement].append(application_row(key, stored.id, application))
        for each in shrunk.values():
            if each.runs == Runs():
                mappings.remove(each)

    def save(self) -> None:
        create_runs(self._space.run, list(self._new.values()), grouped=self._space.grouped)
        for statement, rows in self._rows.items():
            self._space.run(f"write/{statement}", rows=rows)


def _absorbing(record: RunRecord, events: list[EventFacts]) -> RunRecord:
    for event in events:
        assert event.run
        record.absorb(event, event.run)
    return record
