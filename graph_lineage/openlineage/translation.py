"""One event into facts. The result depends on that event and the settings alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from graph_lineage.model.documents import Document
from graph_lineage.model.errors import BadInput
from graph_lineage.model.facts import (
    DatasetFacts,
    EventFacts,
    Facet,
    JobFacts,
    LineageFact,
    RunFacts,
    RunSemantics,
    ScriptFact,
    SourceFact,
)
from graph_lineage.model.names import DatasetName, JobName
from graph_lineage.model.runs import Detail
from graph_lineage.model.scripts import Answer, Script, question_id
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.tags import encode_tags
from graph_lineage.model.time import Rank, stamp
from graph_lineage.openlineage import decisions, duckdb_acl, inferred, notes, operations, retractions, wire
from graph_lineage.openlineage.dataset_facets import listed_tags, read_tags
from graph_lineage.openlineage.datasets import DatasetReader, EventContext, OwnFacets, own_facets
from graph_lineage.openlineage.facet_reader import FacetReader
from graph_lineage.openlineage.inferred import Analyse
from graph_lineage.openlineage.listing import follow_folder_links, mark_letter_case
from graph_lineage.openlineage.mounts import read_mounts
from graph_lineage.openlineage.naming import EventNaming, Naming
from graph_lineage.openlineage.outputs import add_lineage, join_repeated, resolve_lineage
from graph_lineage.openlineage.run_facets import read_error, read_nominal_time
from graph_lineage.sql import wire as sql_wire
from graph_lineage.util.lenient import is_deleted, is_empty, members, reports_failures, text

_RUN_RANKS = {rank.name: rank for rank in (Rank.START, Rank.COMPLETE, Rank.ABORT, Rank.FAIL)}
_DEFINITION_RANKS = {"DROP": Rank.DROP, "CREATE": Rank.CREATE}


class PerRun(NamedTuple):
    """What a job's event says that the next run will say differently."""

    stamp: int
    run_id: str
    """Empty for a job's definition."""
    run_facets: dict[str, Any]
    input_facets: Sequence[OwnFacets | None]
    output_facets: Sequence[OwnFacets | None]


class Shape(NamedTuple):
    """The facts of a job's event without its per-run part. Every identical run has the same, and none changes it."""

    job: JobName
    job_facets: dict[str, Facet]
    job_tags: Document | None
    inputs: list[DatasetFacts]
    outputs: list[DatasetFacts]
    sources: list[SourceFact]
    documents: list[Document]
    streaming: bool
    details: dict[str, Any]
    semantics: RunSemantics
    script: ScriptFact | None


def run_rank(event_type: Any) -> Rank:
    return _RUN_RANKS.get(text(event_type).upper(), Rank.RUNNING)


class Translator:
    def __init__(self, naming: Naming, role_prefix: str, analyse: Analyse | None = None) -> None:
        self.naming = naming
        self._role_prefix = role_prefix
        self.analyse = analyse
        self._facets = FacetReader()
        self._datasets = DatasetReader(self._facets, role_prefix)

    def translate(self, document: Any) -> EventFacts:
        event = wire.read_event(document)
        if event.job:
            return self.with_answer(self.facts_of(self.shape_of(event), _per_run_of(event)))
        assert event.dataset is not None
        return self._dataset_event(event.eventTime, event.dataset, self._context(event))

    def with_answer(self, facts: EventFacts) -> EventFacts:
        """Reads the event's script now, which saves the writer a second transaction unless the graph knows more."""
        if facts.script and not facts.script.deferred:
            facts.answer = self.answer(facts)
        return facts

    def answer(self, facts: EventFacts) -> Answer | None:
        if not (self.analyse and facts.script):
            return None
        script = Script.decode(dict(facts.documents)[facts.script.id])
        return inferred.answer(self.analyse, question_id(facts.script.id), script)

    def documents_of(self, document: Any) -> list[Document]:
        """Parses no SQL, as the graph may be locked. A document that depends on that comes out different."""
        event = wire.read_event(document)
        shape = self.shape_of(event, self.analyse and (lambda _: sql_wire.Answer({})))
        return self.facts_of(shape, _per_run_of(event)).documents

    def _context(self, event: wire.Event) -> EventContext:
        producer = text(event.producer)
        listed = (event.inputs, event.outputs) if event.job else ([], [event.dataset])
        inputs, outputs = (list(filter(None, side)) for side in listed)
        mounts = read_mounts(members(event.run.facets)) if event.run else ()
        naming = EventNaming(self.naming, inputs, outputs, mounts, ignores_case=duckdb_acl.is_producer(producer))
        return EventContext(naming, producer, event.run is not None)

    def _dataset_event(self, instant: int, dataset: wire.Dataset, context: EventContext) -> EventFacts:
        facts = EventFacts(stamp(instant, Rank.DEFINITION))
        facets = members(dataset.facets)
        if retractions.FACET in facets:  # The projection reads it, from the journal's entry.
            return facts
        if notes.FACET in facets:
            name = context.naming.dataset(dataset.namespace, dataset.name)
            facts.notes = [(name, note) for note in notes.read_notes(facets[notes.FACET])]
            facts.documents = [note.document for _, note in facts.notes if note.value is not None]
            return facts
        if decisions.FACET in facets:
            own = self.naming.dataset(dataset.namespace, dataset.name)
            facts.decision = decisions.read_decision(facets[decisions.FACET], own, self.naming)
            return facts
        self._datasets.add(facts, facts.outputs, dataset, context, "definition")
        follow_folder_links(facts.outputs)
        facts.outputs = self._datasets.with_own_facets(
            facts.outputs, own_facets([dataset], output=True), facts.documents, of_run=False
        )
        if facts.outputs:
            facts.stamp = stamp(instant, _DEFINITION_RANKS.get(facts.outputs[0].lifecycle, Rank.DEFINITION))
        elif not all(source.attached for source in facts.sources):
            facts.stamp = stamp(instant, Rank.DROP)
        return facts

    def shape_of(self, event: wire.Event, analyse: Analyse | None = None) -> Shape:
        """Of the per-run part, it may read only the event's type, operations and mounts: `repeats` relies on that."""
        assert event.job is not None
        context, job_facets = self._context(event), members(event.job.facets)
        facts, run = EventFacts(stamp(event.eventTime, _rank(event))), RunFacts("")
        name = self.naming.job(event.job.namespace, event.job.name)
        facts.job = JobFacts(name, self._facets.keep(job_facets, facts.documents))
        if "tags" in facts.job.facets:
            tags = read_tags(job_facets["tags"], context.producer, self._role_prefix, snapshot=False)
            facts.job.tags = tags.plain or Document.of(encode_tags(()))
            facts.documents.append(facts.job.tags)
        for dataset in filter(None, event.inputs):
            self._datasets.add(facts, facts.inputs, dataset, context, "input")
        for dataset in filter(None, event.outputs):
            self._datasets.add(facts, facts.outputs, dataset, context, "write" if event.run else "declared")
        join_repeated(facts.outputs)
        if event.run:
            facts.run = run
            processing = text(members(job_facets.get("jobType")).get("processingType"))
            run.streaming = processing.upper() in ("STREAMING", "SERVICE")
            self._add_operations(facts, run, members(event.run.facets).get(operations.FACET), event.job, context.naming)
        resolve_lineage(facts, context.producer, job_facets, context.naming, analyse or self.analyse)
        if facts.outputs:
            facts.outputs[0].resolved += context.naming.take_resolved()
        mark_letter_case(facts, ignores_case=context.naming.ignores_case)
        follow_folder_links(facts.outputs)
        facts.documents.extend(each.lineage.document for each in facts.outputs if each.lineage)
        said = (facts.inputs, facts.outputs, facts.sources, list(dict.fromkeys(facts.documents)))
        of_run = (run.streaming, run.details, run.semantics)
        return Shape(name, facts.job.facets, facts.job.tags, *said, *of_run, facts.script)

    def facts_of(self, shape: Shape, per_run: PerRun) -> EventFacts:
        job, documents = JobFacts(shape.job, shape.job_facets, shape.job_tags), list(shape.documents)
        return EventFacts(
            per_run.stamp,
            job,
            self._run(shape, per_run, job, documents) if per_run.run_id else None,
            self._datasets.with_own_facets(shape.inputs, per_run.input_facets, documents, of_run=bool(per_run.run_id)),
            self._datasets.with_own_facets(
                shape.outputs, per_run.output_facets, documents, of_run=bool(per_run.run_id)
            ),
            shape.sources,
            documents=documents,
            script=shape.script,
        )

    def _run(self, shape: Shape, per_run: PerRun, job: JobFacts, documents: list[Document]) -> RunFacts:
        facets = per_run.run_facets
        kept = self._facets.keep(facets, documents)
        facts = RunFacts(
            self.naming.identifier(per_run.run_id), kept, dict(shape.details), shape.streaming, shape.semantics
        )
        if parent := members(facets.get("parent") or facets.get("parentRun")):
            self._add_parents(facts, job, parent)
        if "errorMessage" in kept:
            facts.details |= read_error(facets.get("errorMessage"))
        if "nominalTime" in kept:
            facts.details[Detail.NOMINAL_TIME.value] = read_nominal_time(facets.get("nominalTime"))
        if "tags" in kept:
            tags = facets.get("tags")
            facts.tags = self._facets.remembered(orjson.dumps(tags), ("run tags",), lambda: listed_tags(tags))
        if "extractionError" in facts.facets:
            facts.details[Detail.PARTLY_EXTRACTED.value] = reports_failures(facets.get("extractionError"))
        if duckdb_acl.RUN_FACET in facts.facets:
            facts.details[Detail.ACCESS.value] = duckdb_acl.read_access(facets[duckdb_acl.RUN_FACET])
        return facts

    def _add_parents(self, run: RunFacts, job: JobFacts, parent: dict[str, Any]) -> None:
        for detail, entry in ((Detail.ROOT, members(parent.get("root"))), (Detail.PARENT, parent)):
            named = members(entry.get("job"))
            namespace, name = text(named.get("namespace")), text(named.get("name"))
            if is_deleted(parent):
                run.details[detail.value] = None
            elif namespace and name:
                owner = self.naming.job(namespace, name)
                run_id = self.naming.identifier(text(members(entry.get("run")).get("runId")))
                run.details[detail.value] = [owner.id, run_id]
                job.related.append(owner)
                if detail is Detail.PARENT and owner != job.name:
                    job.parent = owner

    def _add_operations(self, facts: EventFacts, run: RunFacts, facet: Any, job: wire.Job, naming: EventNaming) -> None:
        if is_empty(facet):
            return

        def read() -> tuple[Document, tuple[DatasetName, ...], dict[DatasetName, LineageFact]]:
            reported = operations.read_operations(facet, job.namespace, naming.dataset, naming.identifier)
            outputs = {name: LineageFact.of(lineage) for name, lineage in reported.outputs.items()}
            return Document.of(reported.content), reported.inputs, outputs

        try:
            context = ("operations", job.namespace, naming.context)
            document, inputs, outputs = self._facets.remembered(orjson.dumps(facet), context, read)
        except BadInput as error:
            run.details[Detail.PROBLEMS.value] = [redact_text(f"{operations.FACET}: {error}")]
            return
        facts.documents.append(document)
        add_lineage(facts, inputs, outputs)


def _rank(event: wire.Event) -> Rank:
    return run_rank(event.eventType) if event.run else Rank.DEFINITION


def _per_run_of(event: wire.Event) -> PerRun:
    run_id, facets = (event.run.runId, members(event.run.facets)) if event.run else ("", {})
    own = (own_facets(event.inputs, output=False), own_facets(event.outputs, output=True))
    return PerRun(stamp(event.eventTime, _rank(event)), run_id, facets, *own)
