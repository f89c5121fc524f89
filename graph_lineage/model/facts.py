"""What one event says, in the product's own words. Translation makes these and the graph's writer takes them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
import orjson

from graph_lineage.model.arrivals import Arrival
from graph_lineage.model.documents import Document
from graph_lineage.model.lineage import Lineage, LineageOutline
from graph_lineage.model.names import DatasetName, JobName, run_key
from graph_lineage.model.reports import Report
from graph_lineage.model.schema import Column
from graph_lineage.model.scripts import Answer
from graph_lineage.model.systems import is_location
from graph_lineage.model.tags import Tag

WRITER_FACET = "graphLineage_writer"
"""On a JobEvent: its `name` is the `RunSemantics.writer` of the runs that it describes."""
PARTIAL_SCHEMA_FACET = "graphLineage_partialSchema"
"""On an input or an output: the dataset may have more columns than the event lists."""


class Facet(NamedTuple):
    id: str = ""
    """Of its document. Empty once the facet is deleted."""
    summary: tuple[str, ...] = ()
    """What the graph shows of it as properties: a type and subtype, a description, SQL, or owners."""


class SchemaFact(NamedTuple):
    document: Document
    columns: tuple[Column, ...]
    top_level: tuple[str, ...]
    case_collisions: tuple[str, ...]
    flat: tuple[str, ...]


class TagsFact(NamedTuple):
    plain: Document | None
    """The tags that are not role tags, if there are any."""
    grants: Document | None
    """What the role tags grant, if there are any."""
    paths: tuple[str, ...]
    author: str
    """A hash of the producer."""
    snapshot: bool
    deleted: bool
    exhaustive: bool = False
    """It lists all its author's tags, so an empty list takes the earlier ones back."""


class Usage(NamedTuple):
    """How much of a dataset one run read or wrote."""

    rows: int | None = None
    bytes: int | None = None
    partition: str = ""


class LineageFact(NamedTuple):
    document: Document
    authority: int
    targets: tuple[str, ...]
    sources: dict[DatasetName, tuple[str, ...]]
    """Every dataset that the lineage names, with the fields of it that it names."""
    outline: LineageOutline

    @classmethod
    def of(cls, lineage: Lineage) -> "LineageFact":
        sources: dict[DatasetName, dict[str, None]] = {name: {} for name in lineage.inputs or ()}
        targets = dict.fromkeys(lineage.targets)
        for flow in lineage.flows:
            sources.setdefault(flow.dataset, {})[flow.field] = None
            targets[flow.target] = None
        for reference in lineage.references:
            sources.setdefault(reference.dataset, {})[reference.field] = None
        targets.pop("", None)
        named = {name: tuple(fields) for name, fields in sources.items()}
        return cls(Document.of(lineage.encode()), lineage.authority, tuple(targets), named, LineageOutline.of(lineage))


class ScriptFact(NamedTuple):
    id: str
    """Of its document."""
    deferred: bool
    """A START's, which is read only if the run completes without lineage. Most producers go on to state it."""


class Alias(NamedTuple):
    name: DatasetName
    preferred: bool
    """Whether people know the dataset by this name rather than by the one that carries it."""
    mount: bool = False
    """It is the path under a mount, and the name that carries it the storage address."""


class Decision(NamedTuple):
    """An admin's word on whether two names are one dataset."""

    one: DatasetName
    other: DatasetName
    same: bool


class Note(NamedTuple):
    """A person's own tag or property on a field. A value of None removes it."""

    field: str
    kind: str
    key: str
    value: Any

    @property
    def document(self) -> Document:
        return Document.of(orjson.dumps(self._asdict()))


class SourceFact(NamedTuple):
    namespace: str
    alias: str
    uri: str
    kind: str = ""
    declared: bool = False
    """Attached or detached by an event of its own, not merely named by a dataset's facet."""
    attached: bool = True


class Replacement(StrEnum):
    """What a write or a definition does to the rows that were there."""

    NONE = ""
    CREATE = "CREATE"
    OVERWRITE = "OVERWRITE"
    REWRITE = "REWRITE"
    """The write read the table itself, so the earlier rows are still there, whatever else is said."""
    IF_JUST_WRITTEN = "IF_JUST_WRITTEN"
    """A definition that means CREATE only if a run has just written exactly its columns."""


class DatasetFacts(msgspec.Struct, array_like=True):
    """Not changed once translated, since the events that say the same of a dataset share one."""

    name: DatasetName
    facets: dict[str, Facet] = msgspec.field(default_factory=dict)
    schema: SchemaFact | None = None
    partial_schema: bool = False
    """The schema may list only the fields that a run read or wrote."""
    tags: TagsFact | None = None
    lineage: LineageFact | None = None
    lifecycle: str = ""
    renamed_from: DatasetName | None = None
    aliases: tuple[Alias, ...] = ()
    ignores_case: bool = False
    usage: Usage | None = None
    replaces: Replacement | None = None
    """What its SQL or its producer's quirks say. None leaves that to the lifecycle."""
    pairing: str = ""
    """Where a run copies many tables one to one, an input feeds the outputs that have the same word here."""
    writable: bool = False
    """The definition of a virtual table: rows written to it land in the table that it is defined over."""
    maybe_renamed: bool = False
    """`renamed_from` is a suspicion, which holds only if a definition of this dataset follows at once."""
    listed_with_other_case: bool = False
    """The event also lists this name in another letter case, so the two are different tables."""
    resolved: tuple[tuple[DatasetName, DatasetName], ...] = ()
    """Names that its lineage gave, each with the input that it meant."""
    reports: dict[str, Report] = msgspec.field(default_factory=dict)
    """By name, the facets that are about this one run. They are not among `facets`."""

    @property
    def folder_links(self) -> list[Alias]:
        """The symlinks that join a table and a location."""
        return [it for it in self.aliases if not it.mount and is_location(it.name) != is_location(self.name)]


@dataclass(slots=True)
class JobFacts:
    name: JobName
    facets: dict[str, Facet] = field(default_factory=dict)
    tags: Document | None = None
    parent: JobName | None = None
    related: list[JobName] = field(default_factory=list)
    """The parent and the root, which may never send an event of their own."""

    @property
    def writer(self) -> str:
        """Of a definition that replaces the writes of runs, and is replaced by them."""
        return "".join(self.facets.get(WRITER_FACET, Facet()).summary)


class RunSemantics(NamedTuple):
    """How a producer's runs relate to each other."""

    writer: str = ""
    """Runs with the same word here replace each other's writes, whatever their jobs are called."""
    adds_up: bool = False
    """A run is one statement, and ends nothing that its job wrote before."""
    snapshots: bool = False
    """Each event lists all that the run reads and writes at its time."""


@dataclass(slots=True)
class RunFacts:
    id: str
    facets: dict[str, Facet] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    """What was read out of the facets, under the names in `model.runs.Detail`."""
    streaming: bool = False
    semantics: RunSemantics = field(default_factory=RunSemantics)
    tags: tuple[Tag, ...] = ()


@dataclass
class EventFacts:
    """A run event has a run and a job, a job's definition only a job, and a dataset's definition one output."""

    stamp: int
    job: JobFacts | None = None
    run: RunFacts | None = None
    inputs: list[DatasetFacts] = field(default_factory=list)
    outputs: list[DatasetFacts] = field(default_factory=list)
    sources: list[SourceFact] = field(default_factory=list)
    notes: list[tuple[DatasetName, Note]] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)
    decision: Decision | None = None
    script: ScriptFact | None = None
    answer: Answer | None = None
    """What the script gives with the event's own schemas. A repeat has none, as the graph holds it by then."""
    recall: Callable[[str], list[Document]] | None = None
    """Gives the documents whole, the one with this id among them, should the graph lack one that was left out."""
    id: str = ""
    arrival: Arrival | None = None
    """Both are from the journal, and not from the event."""

    @cached_property
    def run_key(self) -> str:
        """Empty for a definition."""
        return run_key(self.job.name.id, self.run.id) if self.job and self.run else ""

    def sources_of(self, output: DatasetFacts) -> list[DatasetName]:
        """Those that its lineage names, or may name once its SQL is read."""
        return [
            *(output.lineage.sources if output.lineage else ()),
            *(self.answer.inference.tables if self.answer else ()),
        ]
