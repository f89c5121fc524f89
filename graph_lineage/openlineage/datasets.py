"""One dataset of an event into facts."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, Literal, NamedTuple, Protocol

import orjson
from msgspec import structs

from graph_lineage.model.documents import Document
from graph_lineage.model.facts import Alias, DatasetFacts, EventFacts, LineageFact, SchemaFact, SourceFact, Usage
from graph_lineage.model.names import DatasetName
from graph_lineage.model.partitions import is_bookkeeping
from graph_lineage.model.statements import DATED_FACETS
from graph_lineage.openlineage import duckdb_acl, wire
from graph_lineage.openlineage.column_lineage import read_column_lineage, read_explicit_lineage, with_shared_keys_once
from graph_lineage.openlineage.dataset_facets import (
    MEASUREMENTS,
    read_lifecycle,
    read_schema,
    read_source,
    read_symlinks,
    read_tags,
    read_usage,
)
from graph_lineage.openlineage.facet_reader import FacetReader
from graph_lineage.openlineage.listing import with_partitions_together
from graph_lineage.openlineage.naming import EventNaming
from graph_lineage.util.lenient import is_deleted, is_empty, members

Role = Literal["input", "write", "declared", "definition"]
"""Where the dataset stands: among the inputs, a run's outputs or a JobEvent's outputs, or alone in a DatasetEvent."""
_ReadLineage = tuple[LineageFact | None, tuple[tuple[DatasetName, DatasetName], ...]]


class EventContext(NamedTuple):
    naming: EventNaming
    producer: str
    of_run: bool


class _Listed(Protocol):
    inputFacets: Any
    outputFacets: Any


OwnFacets = tuple[Any, Any]
"""A listed dataset's input and output facets. Those of the side on which it is listed come first, if it has any."""


def own_facets(datasets: Iterable[_Listed | None], *, output: bool) -> list[OwnFacets | None]:
    pairs = (
        (it.outputFacets, it.inputFacets) if output else (it.inputFacets, it.outputFacets) for it in datasets if it
    )
    return [(own, other) if own else (other, None) if other else None for own, other in pairs]


class _Read(NamedTuple):
    facts: DatasetFacts
    source: SourceFact | None
    documents: list[Document]


class DatasetReader:
    def __init__(self, facets: FacetReader, role_prefix: str) -> None:
        self._facets = facets
        self._role_prefix = role_prefix

    def add(
        self, event: EventFacts, side: list[DatasetFacts], dataset: wire.Dataset, context: EventContext, role: Role
    ) -> None:
        inputs = () if role == "input" else context.naming.inputs
        known_by = (dataset.namespace, dataset.name, role, inputs, context.naming.context, *context[1:])
        read = self._facets.remembered(
            orjson.dumps(dataset.facets), known_by, lambda: self._read(dataset, context, role)
        )
        if read.source and read.source.declared and role == "definition":
            event.sources.append(read.source)
            return
        if read.source and not read.source.declared:
            event.sources.append(read.source)
        event.documents.extend(read.documents)
        side.append(copy(read.facts))

    def with_own_facets(
        self, side: list[DatasetFacts], own: Sequence[OwnFacets | None], documents: list[Document], *, of_run: bool
    ) -> list[DatasetFacts]:
        """`own` holds each listed dataset's input or output facets, such as the rows that this one run wrote."""
        if any(own):
            side = [
                self._with_facets(facts, facets, documents, of_run=of_run) if facets else facts
                for facts, facets in zip(side, chain(own, repeat(None)), strict=False)
            ]
        return with_partitions_together(side) if len(side) > 1 else side

    def _with_facets(
        self, facts: DatasetFacts, sides: OwnFacets, documents: list[Document], *, of_run: bool
    ) -> DatasetFacts:
        first = members(sides[0])
        own, usage = members(sides[1]) | first, read_usage(first) or facts.usage
        if usage and facts.usage:
            usage = Usage._make(old if new in (None, "") else new for new, old in zip(usage, facts.usage, strict=True))
        reported = {name: facet for name, facet in own.items() if of_run and name not in DATED_FACETS}
        described = self._facets.keep({name: facet for name, facet in own.items() if name not in reported}, documents)
        reports = facts.reports | self._facets.reports(reported, documents)
        return structs.replace(facts, facets=described | facts.facets, reports=reports, usage=usage)

    def _read(self, dataset: wire.Dataset, context: EventContext, role: Role) -> _Read:
        naming, facets = context.naming, members(dataset.facets)
        sent = (dataset.namespace, dataset.name)
        name, partition = naming.dataset(*sent), naming.partition(*sent)
        if is_bookkeeping(DatasetName(*sent)):
            facets = {key: facet for key, facet in facets.items() if key not in ("schema", "lifecycleStateChange")}
        documents: list[Document] = []
        measured = {key: facet for key, facet in facets.items() if context.of_run and key in MEASUREMENTS}
        described = self._facets.keep({key: facet for key, facet in facets.items() if key not in measured}, documents)
        facts = DatasetFacts(name, described, ignores_case=naming.ignores_case)
        facts.reports, facts.usage = self._facets.reports(measured, documents), read_usage(measured)
        if partition:
            facts.usage = (facts.usage or Usage())._replace(partition=partition)
        facts.partial_schema = role == "input"
        snapshot = duckdb_acl.is_producer(context.producer) and role == "definition"
        if "schema" in facets:
            schema = facets["schema"]
            facts.schema = self._facets.remembered(orjson.dumps(schema), ("schema",), lambda: read_schema(schema))
        tags = facets.get("tags")
        if role == "definition" or is_deleted(tags) or not is_empty(tags):
            facts.tags = read_tags(tags, context.producer, self._role_prefix, snapshot=snapshot)
        facts.aliases = read_symlinks(facets.get("symlinks"), name, naming)
        if mounted := naming.mounted(*sent):
            facts.aliases += (Alias(mounted, preferred=False, mount=True),)
        if role != "input":
            facts.lifecycle, facts.renamed_from = read_lifecycle(facets.get("lifecycleStateChange"), partition, naming)
            facts.lineage, facts.resolved = self._lineage(facets, facts.schema, naming)
        if snapshot:
            duckdb_acl.correct_definition(facts)
        documents.extend(each.document for each in (facts.schema, facts.lineage) if each)
        documents.extend(filter(None, (facts.tags.plain, facts.tags.grants) if facts.tags else ()))
        return _Read(facts, read_source(name, facets), documents)

    def _lineage(self, facets: dict[str, Any], schema: SchemaFact | None, naming: EventNaming) -> _ReadLineage:
        stated = (facets.get("lineage"), facets.get("columnLineage"))
        if stated == (None, None):
            return None, ()
        columns = schema.top_level if schema else ()

        def read() -> _ReadLineage:
            explicit, lineage = read_explicit_lineage(stated[0], naming), read_column_lineage(stated[1], naming)
            if explicit and lineage and not explicit.states_fields:
                lineage = replace(lineage, inputs=explicit.inputs, authority=explicit.authority)
            elif explicit and not (lineage and is_deleted(stated[0])):
                lineage = explicit
            return LineageFact.of(with_shared_keys_once(lineage, columns)) if lineage else None, naming.take_resolved()

        return self._facets.remembered(orjson.dumps(stated), (naming.inputs, naming.context, columns), read)
