"""What the server and its SQL worker say to each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from graph_lineage.model.lineage import Authority, Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.model.reasons import sentences

Schemas = Mapping[DatasetName, tuple[str, ...]]
"""Each dataset's top-level column names in order, or none when the event does not give them."""


@dataclass(frozen=True)
class Question:
    sql: str
    dialect: str | None
    inputs: Schemas
    outputs: Schemas
    others: Schemas = field(default_factory=dict)
    """The columns of tables that the event leaves out. An earlier answer's `unlisted` says which to look up."""
    aliases: Mapping[DatasetName, tuple[DatasetName, ...]] = field(default_factory=dict)
    """Other names of the inputs and outputs, by which the SQL may know them."""
    members: Schemas = field(default_factory=dict)
    """The paths of each dataset's nested fields. For one that is not here, the SQL is taken at its word."""
    incomplete: tuple[DatasetName, ...] = ()
    """Those whose schema may lack columns: without a catalogue, dbt lists only the documented ones."""


@dataclass(frozen=True)
class Answer:
    lineage: Mapping[DatasetName, Lineage]
    """For each output that the script changes. One that it could not read, or not whole, says why in `unread`."""
    problem: str = ""
    columns: Schemas = field(default_factory=dict)
    """In order, the columns of each output that the script creates or alters, where it knows them all."""
    unlisted: tuple[DatasetName, ...] = ()
    """The tables that the script reads and the event leaves out. They do not depend on any schema."""
    side_effects: Mapping[DatasetName, tuple[str, ...]] = field(default_factory=dict)
    """By output, the reasons why the script moves values where no edge shows it, even if it was read whole."""


def unread(question: Question, reason: str) -> Answer:
    """The answer for a script that gives nothing at all."""
    lineage = Lineage(authority=Authority.INFERRED, unread=sentences([reason]))
    return Answer(dict.fromkeys(question.outputs, lineage), reason)
