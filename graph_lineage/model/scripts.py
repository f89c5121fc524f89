"""An event's SQL, and what is inferred from it. That depends on the schemas of its time, so it can change later."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from msgspec import Struct, field, structs

from graph_lineage.model.documents import Document
from graph_lineage.model.names import DatasetName, content_id
from graph_lineage.model.schema import Schema

PARSER_VERSION = 3
"""Raise it when SQL is read differently, or new runs would be given the answers that the graph holds for old ones."""


class Table(Struct, frozen=True, omit_defaults=True):
    name: DatasetName
    columns: tuple[str, ...] = ()
    aliases: tuple[DatasetName, ...] = ()
    settled: bool = False
    """The event gives all its columns, or creates it anew, so no earlier schema has a say."""
    stated: str = ""
    """The lineage that the producer stated for it, as JSON."""
    members: tuple[str, ...] = ()
    """The paths of its nested fields."""
    incomplete: bool = False
    """It may have more columns: without a catalogue, dbt lists only the documented ones, and gives them no types."""

    def completed(self, schema: Schema, created: tuple[str, ...], aliases: Collection[DatasetName]) -> "Table":
        """With what the graph holds: its schema, the columns that SQL last created it with, and its other names."""
        known = created if _lacking(schema.top_level, created) == () else schema.top_level
        keeps_own = self.settled or not _lacking(known, self.columns)
        columns = self.columns if keeps_own else (*known, *_lacking(self.columns, known))
        return structs.replace(
            self,
            columns=columns,
            aliases=tuple(sorted({*self.aliases, *aliases} - {self.name})),
            members=self.members if self.settled else (*schema.nested, *_lacking(self.members, schema.nested)),
            incomplete=self.incomplete and (self.settled or not (schema.typed or (created and known == created))),
        )


def _lacking(columns: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    listed = set(map(str.casefold, others))
    return tuple(each for each in columns if each.casefold() not in listed)


class Script(Struct, frozen=True, omit_defaults=True):
    query: str
    dialect: str
    inputs: tuple[Table, ...]
    outputs: tuple[Table, ...]
    parsed: bool = False
    """The producer states lineage from OpenLineage's parser, whose faults are known."""
    non_tables: tuple[DatasetName, ...] = field(default=(), name="phantoms")
    """Inputs that are no tables, such as dbt's ephemeral models. Stored scripts fix the JSON key."""
    unlisted: tuple[Table, ...] = ()
    """Tables that the SQL reads and the event leaves out. Empty until the SQL has been read once."""

    def encode(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def decode(cls, content: bytes) -> "Script":
        return msgspec.json.decode(content, type=cls)


def question_id(script_id: str, script: Script | None = None) -> str:
    """Of the script as its event gave it, or else as `script` has it with the graph's schemas."""
    sides = (script.inputs, script.outputs, script.unlisted) if script else ()
    known = [[(each.columns, each.aliases, each.members, each.incomplete) for each in side] for side in sides]
    return content_id(msgspec.json.encode(("question", PARSER_VERSION, script_id, known)))


class Inference(Struct, omit_defaults=True):
    """What a script gave. The rest is by dataset id."""

    tables: list[DatasetName]
    """Those that it names, listed by its event or not."""
    lineages: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The authority, or -1 for one that says nothing of fields, and the id of the document."""
    columns: dict[str, str] = field(default_factory=dict)
    """The id of a schema, for each table that it creates."""
    fields: dict[str, list[str]] = field(default_factory=dict)
    """The spellings that its lineage names."""


class Answer(NamedTuple):
    question: str
    inference: Inference
    documents: list[Document]


class Reading(Struct, frozen=True, omit_defaults=True):
    """The answer that holds for one script of a run or a definition."""

    question: str
    first: int
    """When its run first sent any SQL."""
    instant: int
    """The schemas are those of this instant."""
    lineages: dict[str, tuple[int, str]]
    failed: bool = False
